#include "core/stages/fitting.h"

#include "core/base/checked_math.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edit/editing.h"
#include "core/quantize/conversion.h"
#include "core/quantize/quantizer.h"
#include "core/stages/memory_study.h"

namespace gw {
namespace {

/// An arena does not depend on the ranges, so any will do.
std::optional<Model> inInt8Unmeasured(const Model& model, bool hasIntegerPorts,
                                      const std::set<std::string>& inFloat, const Progress& progress) {
  const Convertible convertible(model, {.hasIntegerPorts = hasIntegerPorts}, progress);
  if (convertible.layers.empty()) return std::nullopt;
  QuantizationStudy study;
  for (const ValueId id : convertible.raised.model.graph().values)
    study.tensors[convertible.raised.model.value(id).name].chosen = {-1, 1};
  std::set<std::string> chosen;
  for (const ConvertibleLayer& layer : convertible.layers) {
    if (!inFloat.contains(layer.name)) chosen.insert(layer.name);
  }
  return convertible.convert(study, chosen, {}).model;
}

std::optional<std::int64_t> arenaInInt8(const Model& model, const Recipe& recipe, const Progress& progress) {
  const std::optional<Model> integers =
      inInt8Unmeasured(model, recipe.memory.options.runtime == RuntimeKind::Firmware, {}, progress);
  return integers ? arenaOf(*integers, recipe.bindingsFor(model), fittingOptionsOf(recipe), progress)
                  : std::nullopt;
}

/// No tile makes a float input or output smaller.
std::optional<FitPoint> fitWithIntegerPorts(const StagedModel& quantized, const Recipe& recipe,
                                            std::int64_t budget, const Progress& progress) {
  const StudySettings& settings = quantized.study->settings;
  if (settings.precision != Precision::Int8 || settings.hasIntegerPorts) return std::nullopt;
  std::set<std::string> inFloat;
  for (const auto& entry : quantized.nearMisses) inFloat.insert(layerNameOf(quantized.model, entry.first));
  const std::optional<Model> integers = inInt8Unmeasured(quantized.input->model, true, inFloat, progress);
  if (!integers) return std::nullopt;
  const FitPoint point = fitterFor(*integers, recipe, progress).within(budget, progress).point;
  return point.arenaBytes <= budget ? std::optional(point) : std::nullopt;
}

/// Shrinks the first image's sides, or a signal's length, in eighths.
std::optional<FitOffers::SmallerInput> smallerInputFor(const Model& model, const Recipe& recipe,
                                                       std::int64_t budget, const Progress& progress) {
  const std::optional<Shape> shape = toNumbers(firstInputShape(model, recipe.bindingsFor(model)));
  if (!shape || shape->size() < 3) return std::nullopt;
  const std::size_t channels = (*shape)[1] <= shape->back() ? 1 : shape->size() - 1;
  for (std::int64_t eighths = 7; eighths >= 2; --eighths) {
    Shape smaller = *shape;
    for (std::size_t axis = 1; axis < smaller.size(); ++axis)
      smaller[axis] = axis == channels ? smaller[axis] : ceilDivide(smaller[axis] * eighths, 8);
    Edit edit{"input-shape",
              {{"input", model.value(model.requiredInputs().front().value).name},
               {"shape", join(smaller, ",", [](std::int64_t size) { return std::to_string(size); })}}};
    const Derivation edited = applyEdits({model}, {edit}, 0, progress);
    const std::optional<std::int64_t> arena =
        edited.skippedEdits.empty()
            ? arenaOf(edited.model, recipe.bindingsFor(edited.model), fittingOptionsOf(recipe), progress)
            : std::nullopt;
    if (arena && *arena <= budget) return FitOffers::SmallerInput{std::move(edit), smaller, *arena};
  }
  return std::nullopt;
}

/// An offer that cannot be worked out is not made.
template <class Find>
auto ifPossible(const Find& find) -> decltype(find()) {
  try {
    return find();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

PlanOptions fittingOptionsOf(const Recipe& recipe) {
  PlanOptions options = recipe.memory.options;
  if (options.runtime == RuntimeKind::TfliteMicro) options.runtime = RuntimeKind::Any;
  options.capacity.reset();
  return options;
}

std::optional<std::int64_t> arenaOf(const Model& model, const Bindings& sizes, const PlanOptions& options,
                                    const Progress& progress) {
  const FactTable facts = FactTable::trustingDeclarations(model, sizes, progress);
  if (!facts.contradictions().empty()) return std::nullopt;
  const Plan plan = planOf(model, facts, options, progress);
  return plan.unplanned.empty() ? std::optional(plan.arenaBytes()) : std::nullopt;
}

Fitter fitterFor(const Model& model, const Recipe& recipe, const Progress& progress) {
  const PlanOptions options = fittingOptionsOf(recipe);
  return {model,
          recipe.bindingsFor(model),
          {options.runtime == RuntimeKind::Firmware, !recipe.reduce.keepsRounding},
          [options](const Model& tiled, const FactTable& facts, const Progress& part) {
            return planOf(tiled, facts, options, part);
          },
          progress};
}

std::string describeLeast(const FitPoint& least) {
  return fmt::format("The least is {}, with {} at the peak", formatCount(least.arenaBytes, "byte"),
                     least.peak);
}

FitOffers offersFor(const StagedModel& staged, const Recipe& recipe, std::int64_t budget,
                    const Progress& progress) {
  const Fitter fitter = fitterFor(staged.model, recipe, progress.slice(0, 0.1));
  FitOffers offers{fitter.series(progress.slice(0.1, 0.6)),
                   fitter.within(budget, progress.slice(0.6, 0.8)).point};
  if (staged.id() != StageId::Quantized)
    offers.int8Bytes =
        ifPossible([&] { return arenaInInt8(staged.model, recipe, progress.slice(0.8, 0.8)); });
  if (staged.study && offers.tiled.arenaBytes > budget)
    offers.withIntegerPorts =
        ifPossible([&] { return fitWithIntegerPorts(staged, recipe, budget, progress.slice(0.8, 0.8)); });
  offers.smallerInput =
      ifPossible([&] { return smallerInputFor(staged.model, recipe, budget, progress.slice(0.9, 0.9)); });
  return offers;
}

}  // namespace gw
