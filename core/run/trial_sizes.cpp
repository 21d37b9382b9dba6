#include "core/run/trial_sizes.h"

#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ops/fact_table.h"
#include "core/ops/tied_sizes.h"
#include "core/run/size_solver.h"

namespace gw {
namespace {

enum class Role : std::uint8_t { Batch, Image, Samples, Other };

struct SizePlan {
  /// By Role.
  std::array<std::int64_t, 4> sizes;
  /// Different sizes show up mixed axes, but some models need them equal without saying so.
  bool keepsApart;
};

// Images are multiples of 32 for the sake of strided networks. Long signals suit models of raw audio.
constexpr std::array<SizePlan, 9> kPlans{{{{2, 64, 7, 7}, true},
                                          {{1, 96, 12, 12}, true},
                                          {{2, 64, 8, 8}, false},
                                          {{1, 128, 16, 16}, false},
                                          {{1, 224, 8, 8}, false},
                                          {{2, 256, 3000, 32}, false},
                                          {{1, 32, 8000, 64}, false},
                                          {{1, 3, 3, 3}, false},
                                          {{1, 1, 1, 1}, false}}};

Role roleOf(const std::string& name, const TensorType& type, std::size_t axis) {
  const std::size_t rank = type.shape->size();
  if (axis == 0 || lowerCase(name).find("batch") != std::string::npos) return Role::Batch;
  if (rank >= 4) return Role::Image;
  return isFloating(type.element) && axis + 1 == rank ? Role::Samples : Role::Other;
}

/// Exporters name a derived size by its formula, as in "past + 1" or "2*batch".
std::optional<std::int64_t> sizeFromFormula(std::string_view formula,
                                            const std::map<std::string, std::int64_t>& sizes) {
  const std::size_t sign =
      formula.find('+') != std::string_view::npos ? formula.find('+') : formula.find('*');
  if (sign == std::string_view::npos) {
    const auto named = sizes.find(std::string(trimmed(formula)));
    return named != sizes.end() ? named->second : parseInteger(formula);
  }
  const auto left = sizeFromFormula(formula.substr(0, sign), sizes);
  const auto right = sizeFromFormula(formula.substr(sign + 1), sizes);
  if (!left || !right) return std::nullopt;
  return (formula[sign] == '+' ? Dim(*left) + *right : Dim(*left) * *right).number();
}

Bindings applyPlan(const SizePlan& plan, const std::vector<TensorType>& types, Bindings sizes) {
  std::array<std::int64_t, 4> seen{};
  for (const TensorType& type : types) {
    for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
      const std::optional<std::string> name = (*type.shape)[axis].name();
      if (!name || sizes.dims.contains(*name)) continue;
      const auto role = static_cast<std::size_t>(roleOf(*name, type, axis));
      constexpr std::array<std::int64_t, 4> kSteps{0, 32, 2, 2};
      sizes.dims[*name] =
          plan.sizes.at(role) + (plan.keepsApart ? kSteps.at(role) * (seen.at(role)++ % 2) : 0);
    }
  }
  for (const std::string& name : namedDims(types)) {
    const bool isFormula = name.size() < 100 && name.find_first_of("+*") != std::string::npos;
    if (const auto size = isFormula ? sizeFromFormula(name, sizes.dims) : std::nullopt; size && *size >= 0)
      sizes.dims[name] = *size;
  }
  return sizes;
}

}  // namespace

std::vector<Bindings> sizeCandidates(const Model& model, const Bindings& bound) {
  std::vector<TensorType> types = inputTypes(model, bound);
  for (std::size_t index = 0; index < types.size(); ++index) {
    const Value& input = model.value(model.graph().inputs[index].value);
    if (input.weight) types[index] = {};
    if (!input.weight && !(types[index].shape && std::ranges::all_of(*types[index].shape, &Dim::isKnown))) {
      fail("the shape of the input '{}' is not declared; bind it first", input.name);
    }
  }
  if (namedDims(types).empty()) return {bound};
  SizeSolver solver(model, bound);
  std::vector<Bindings> candidates;
  for (const SizePlan& plan : kPlans) {
    Bindings sizes = applyPlan(plan, types, bound);
    solver.repair(sizes.dims, (&plan - kPlans.data()) % 2 == 0);
    if (std::ranges::count(candidates, sizes) == 0) candidates.push_back(std::move(sizes));
  }
  return candidates;
}

std::vector<UnequalSizes> unequalSizes(const Model& model, const Bindings& bound, const Bindings& usual) {
  const std::vector<TensorType> proven = provenSizes(model).inputs;
  const std::vector<TensorType> unbound = inputTypes(model, bound);
  const std::vector<TensorType> types = inputTypes(model, usual);
  std::map<std::string, UnequalSizes> bySize;
  for (std::size_t input = 0; input < proven.size(); ++input) {
    const std::optional<Shape> shape = types[input].shape ? toNumbers(*types[input].shape) : std::nullopt;
    for (std::size_t axis = 0; shape && proven[input].shape && axis < shape->size(); ++axis) {
      const Dim& size = (*proven[input].shape)[axis];
      if (size == size.asDeclared() || (*unbound[input].shape)[axis].number()) continue;
      Bindings& sizes = bySize.try_emplace(*size.name(), UnequalSizes{usual, *size.asDeclared().name()})
                            .first->second.sizes;
      // Large sizes are those of images, which strided networks want as multiples.
      sizes.inputs.try_emplace(model.value(model.graph().inputs[input].value).name, *shape)
          .first->second[axis] += (*shape)[axis] < 32 ? 1 : 32;
    }
  }
  std::vector<UnequalSizes> variations;
  variations.reserve(bySize.size());
  for (auto& entry : bySize) variations.push_back(std::move(entry.second));
  return variations;
}

std::optional<Bindings> suggestedSizes(const Model& model, const Bindings& bound, const Progress& progress) {
  try {
    std::vector<Bindings> candidates = sizeCandidates(model, bound);
    // The first has a batch of two, which finds more faults but is not what a small device runs.
    std::ranges::rotate(candidates, candidates.begin() + 1);
    for (const Bindings& sizes : candidates) {
      FactTable facts(model, sizes);
      facts.inferAll(progress);
      if (facts.contradictions().empty()) return sizes;
    }
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // An input of unknown rank leaves nothing to guess from.
  }
}

Bindings byDimension(const Model& model, Bindings sizes) {
  const std::vector<TensorType> declared = inputTypes(model);
  for (std::size_t index = 0; index < declared.size(); ++index) {
    const auto bound = sizes.inputs.find(model.value(model.graph().inputs[index].value).name);
    if (bound == sizes.inputs.end() || !declared[index].shape) continue;
    for (std::size_t axis = 0; axis < declared[index].shape->size(); ++axis) {
      if (const std::optional<std::string> name = (*declared[index].shape)[axis].name())
        sizes.dims[*name] = bound->second.at(axis);
    }
    sizes.inputs.erase(bound);
  }
  return sizes;
}

}  // namespace gw
