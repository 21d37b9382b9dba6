#include "core/tflite/translation.h"

#include <algorithm>

#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

namespace gw::tflite {

Translation::Translation(Editor& editor, Tensors& tensors, const TfliteFile::Operation& of)
    : Builder(editor), operation(of), tensors_(tensors) {
  // The converter joins the names of all that it fused with semicolons.
  const std::string& name = of.outputs.empty() ? of.name : tensors.entries[of.outputs.front()].name;
  setScope(name.substr(0, name.find(';')));
}

const Translation::Entry& Translation::entry(std::size_t operand) const {
  require(has(operand));
  return tensors_.entries[operation.inputs[operand]];
}

const Translation::Entry& Translation::result(std::size_t index) const {
  require(index < operation.outputs.size());
  return tensors_.entries[operation.outputs[index]];
}

Tensor Translation::stored(std::size_t operand) const {
  const Entry& own = entry(operand);
  require(own.isStored() || (elementCount(own.shape) == 0 && bitsOf(own.type) > 0));
  const Tensor tensor = Tensor::copyOf(own.type, own.shape, own.bytes);
  return own.type == ElementType::Int4 ? convert(tensor, ElementType::Int8) : tensor;
}

Ints Translation::storedIntegers(std::size_t operand) const {
  require(isInteger(entry(operand).type));
  return toVector<std::int64_t>(stored(operand));
}

Tensor Translation::storedAsFloats(std::size_t operand) const {
  const Entry& own = entry(operand);
  require(own.scales.size() <= 1 && isNumeric(own.type));
  std::vector<float> values = toVector<float>(stored(operand));
  for (std::size_t at = 0; at < values.size() && !own.scales.empty(); ++at)
    values[at] = (values[at] - static_cast<float>(own.zeros[0])) * own.scales[0];
  return Tensor::of(own.shape, values);
}

ValueId Translation::raw(std::size_t operand, const Ints& order) {
  const Entry& own = entry(operand);
  const ValueId id = tensors_.values[operation.inputs[operand]];
  require(order.empty() || order.size() == own.shape.size());
  if (own.isStored() && !order.empty()) {
    require(isNumeric(own.type) || own.type == ElementType::Int4);
    return weight(model().value(id).name + "_transposed", transposed(stored(operand), order));
  }
  if (!model().value(id).isDefined()) {
    constexpr std::int64_t kLargestState = 1 << 24;
    const bool isBlank = (own.isState || elementCount(own.shape) == 0) && isNumeric(own.type) &&
                         elementCount(own.shape) <= kLargestState;
    if (!own.isStored() && !isBlank)
      fail("is damaged: {} reads '{}' before anything writes it", operation.name, own.name);
    editor().setWeight(id, store(own.isStored() ? stored(operand) : zeros(own.type, own.shape)));
  }
  return order.empty() ? id : node("Transpose", {id}, {{"perm", order}});
}

ValueId Translation::real(std::size_t operand, const Ints& order) {
  return dequantized(raw(operand, order), operand, order);
}

ValueId Translation::dequantized(ValueId integers, std::size_t operand, const Ints& order) {
  const Entry& own = entry(operand);
  return own.scales.empty() ? integers : withScales("DequantizeLinear", integers, own, order);
}

ValueId Translation::withScales(const char* opType, ValueId value, const Entry& of, const Ints& order) {
  const ElementType type = of.type == ElementType::Int4 && of.isStored() ? ElementType::Int8 : of.type;
  const bool isBias =
      type == ElementType::Int32 && of.isStored() && std::ranges::count(of.zeros, 0) == std::ssize(of.zeros);
  require(isBias || type == ElementType::Int8 || type == ElementType::UInt8);
  const Shape shape = of.scales.size() == 1 ? Shape() : Shape{std::ssize(of.scales)};
  std::vector inputs{value, weight(of.name + "_scale", Tensor::of(shape, of.scales))};
  if (!isBias) inputs.push_back(weight(of.name + "_zero_point", convert(Tensor::of(shape, of.zeros), type)));
  if (shape.empty()) return node(opType, std::move(inputs));
  return node(opType, std::move(inputs),
              {{"axis", order.empty() ? of.axis : std::ranges::find(order, of.axis) - order.begin()}});
}

ValueId Translation::asInt64(std::size_t operand) {
  if (entry(operand).isStored())
    return constant("indices", Tensor::of(entry(operand).shape, storedIntegers(operand)));
  return node("Cast", {raw(operand)}, {{"to", static_cast<std::int64_t>(ElementType::Int64)}});
}

ValueId Translation::node(const std::string& opType, std::vector<ValueId> inputs,
                          std::vector<Attribute> attributes) {
  return nodeWithOutputs(1, opType, std::move(inputs), std::move(attributes)).front();
}

std::vector<ValueId> Translation::nodeWithOutputs(std::size_t outputs, const std::string& opType,
                                                  std::vector<ValueId> inputs,
                                                  std::vector<Attribute> attributes) {
  require(outputs > 0);
  Node made = draft(opType, std::move(inputs), std::move(attributes));
  made.docString = "From TensorFlow Lite's " + operation.name;
  return addWithOutputs(static_cast<int>(outputs), std::move(made));
}

ValueId Translation::quantized(ValueId numbers, std::int8_t activation) {
  enum Activation : std::int8_t { None, Relu, WithinOne, Relu6, Tanh };
  const Entry& own = result();
  require(activation == None || (activation >= Relu && activation <= Tanh &&
                                 (own.type == ElementType::Float32 || !own.scales.empty())));
  if (activation == Relu || activation == Tanh)
    numbers = node(activation == Relu ? "Relu" : "Tanh", {numbers});
  if (activation == WithinOne || activation == Relu6)
    numbers =
        node("Clip", {numbers, number(activation == Relu6 ? 0 : -1), number(activation == Relu6 ? 6 : 1)});
  require(own.scales.size() <= 1);
  return own.scales.empty() ? numbers : withScales("QuantizeLinear", numbers, own, {});
}

void Translation::finish(ValueId value, const Ints& order, std::size_t index) {
  result(index);
  if (!order.empty()) value = node("Transpose", {value}, {{"perm", order}});
  const auto isOfFile = [&](std::int64_t input) { return input >= 0 && tensors_.values[input] == value; };
  if (!model().value(value).producer || std::ranges::any_of(operation.inputs, isOfFile))
    value = node("Identity", {value});
  // The tensor's own value so far only held its name.
  ValueId& own = tensors_.values[operation.outputs[index]];
  const std::string name = model().value(own).name;
  editor().rename(own, model().value(value).name);
  editor().rename(own = value, name);
}

}  // namespace gw::tflite
