#include "core/run/trial_inputs.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/ops/fact_table.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

constexpr std::int64_t kMaxTrialBytes = std::int64_t{1} << 30U;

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

/// What the nodes that look an input's values up will accept.
struct Vocabulary {
  std::optional<std::int64_t> tableSize;
  std::optional<Tensor> categories;
};

void noteReader(const Node& reader, int inputIndex, const FactTable& facts, Vocabulary& vocabulary) {
  const bool picksClass =
      reader.opType.ends_with("CrossEntropyLoss") || reader.is("NegativeLogLikelihoodLoss");
  if (inputIndex == 1 &&
      (picksClass || reader.is("Gather") || reader.is("GatherElements") || reader.is("ScatterElements"))) {
    const Dims table = facts.of(reader.input(0)).shape.value_or(Dims());
    const auto* stated = reader.attribute<std::int64_t>("axis");
    const std::int64_t axis = stated ? *stated : (picksClass ? 1 : 0);
    if (axis < -std::ssize(table) || axis >= std::ssize(table)) return;
    const std::optional<std::int64_t> size = table[(axis + std::ssize(table)) % std::ssize(table)].number();
    if (size && *size > 0) vocabulary.tableSize = std::min(*size, vocabulary.tableSize.value_or(*size));
  }
  for (const Attribute& attribute : reader.attributes) {
    if (!attribute.name.starts_with("cats_") && !attribute.name.starts_with("keys_")) continue;
    if (const auto* texts = std::get_if<std::vector<std::string>>(&attribute.content))
      vocabulary.categories = Tensor::list(*texts);
    if (const auto* numbers = std::get_if<Ints>(&attribute.content))
      vocabulary.categories = Tensor::list(*numbers);
  }
}

Vocabulary vocabularyOf(const Model& model, ValueId input, const FactTable& facts) {
  Vocabulary vocabulary;
  std::set<ValueId> seen{input};
  for (std::vector<ValueId> pending{input}; !pending.empty();) {
    const Value& value = model.value(pending.back());
    pending.pop_back();
    for (const Use use : value.uses) {
      const Node& reader = model.node(use.node);
      const BoundOperator op = operatorOf(model, reader);
      noteReader(reader, use.inputIndex, facts, vocabulary);
      std::vector<ValueId> carriers;
      if ((op.isA(classes::kDataMovement) || op.isA(classes::kConversion)) &&
          (use.inputIndex == 0 || reader.is("Concat")))
        carriers = reader.outputs;
      if (op.isA(classes::kFunctionCall)) {
        const std::vector<Port>& parameters = model.graph(model.calledFunction(reader)->body).inputs;
        if (use.inputIndex < std::ssize(parameters)) carriers = {parameters[use.inputIndex].value};
      }
      std::ranges::copy_if(carriers, std::back_inserter(pending),
                           [&](ValueId id) { return id && seen.insert(id).second; });
    }
  }
  return vocabulary;
}

Tensor pickedFrom(const Tensor& choices, const Shape& shape, Random& random) {
  Tensor values = Tensor::allocate(choices.type(), shape);
  for (std::int64_t index = 0; index < values.count(); ++index)
    copyElements(choices, random.integer(0, choices.count() - 1), values, index, 1);
  return values;
}

Tensor maskOf(const Shape& shape, bool isPadded) {
  std::vector<float> values(elementCount(shape), 1);
  if (isPadded && !values.empty() && !shape.empty())
    std::fill_n(values.begin() + (shape.back() - shape.back() / 3), shape.back() / 3, 0);
  return Tensor::of(shape, values);
}

Tensor valuesFor(const std::string& name, ElementType type, const Shape& shape, const Vocabulary& vocabulary,
                 bool isOdd, Random& random) {
  if (byteCount(ElementType::Float32, shape) > kMaxTrialBytes)
    fail("the input '{}' would take more than {}", name, formatBytes(kMaxTrialBytes));
  const std::optional<Tensor>& categories = vocabulary.categories;
  if (categories && categories->count() > 0 &&
      (categories->type() == ElementType::String) == (type == ElementType::String)) {
    return pickedFrom(*categories, shape, random);
  }
  if (type == ElementType::String)
    return pickedFrom(Tensor::list<std::string>({"a", "b", "c"}), shape, random);
  if (lowerCase(name).find("mask") != std::string::npos && (!isFloating(type) || shape.size() <= 2))
    return maskOf(shape, isOdd);
  Tensor values = Tensor::allocate(ElementType::Float32, shape);
  const auto [low, high] =
      vocabulary.tableSize ? std::pair<std::int64_t, std::int64_t>(
                                 0, std::min<std::int64_t>(*vocabulary.tableSize, 1 << 24) - 1)
      : type == ElementType::Bool ? std::pair<std::int64_t, std::int64_t>(0, 1)
                                  : std::pair<std::int64_t, std::int64_t>(1, bitsOf(type) == 8 ? 127 : 4);
  const bool isReal = isFloating(type) && !vocabulary.tableSize;
  for (float& value : values.writable<float>()) {
    value = static_cast<float>(isReal ? random.uniform(isOdd ? 0.05 : -1, isOdd ? 2 : 1)
                                      : static_cast<double>(random.integer(low, high)));
  }
  return values;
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
  std::vector<Bindings> candidates;
  for (const SizePlan& plan : kPlans) {
    Bindings sizes = applyPlan(plan, types, bound);
    if (std::ranges::count(candidates, sizes) == 0) candidates.push_back(std::move(sizes));
  }
  return candidates;
}

NamedTensors trialInputs(const Model& model, const Bindings& sizes, std::uint64_t seed) {
  FactTable facts(model, sizes);
  const std::vector<Port>& ports = model.graph().inputs;
  if (!std::ranges::all_of(ports, [](const Port& port) { return isFloating(port.declared.element); }))
    facts.inferAll();
  Random random(seed);
  NamedTensors inputs;
  for (const Port& port : ports) {
    const Value& input = model.value(port.value);
    if (input.weight) continue;
    const ElementType type = port.declared.element;
    const Shape shape = toNumbers(facts.of(port.value).shape.value()).value();
    inputs[input.name] = convert(
        valuesFor(input.name, type, shape, vocabularyOf(model, port.value, facts), seed % 2 == 1, random),
        type);
  }
  return inputs;
}

}  // namespace gw
