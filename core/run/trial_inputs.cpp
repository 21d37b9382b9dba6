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
