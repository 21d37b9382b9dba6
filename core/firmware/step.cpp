#include "core/firmware/lowering.h"
#include "core/ops/execution.h"
#include "core/tensor/convert.h"

namespace gw::firmware {
namespace {

Tensor evaluated(const Model& model, const Node& node, const std::vector<Tensor>& inputs,
                 std::size_t output = 0) {
  return evaluate(Call(node, operatorOf(model, node), ConstantInputs(inputs).facts(), &model).forRunning())
      .at(output);
}

Quantization heldQuantizationAt(const Model& model, NodeId id, ElementType type) {
  const std::optional<Quantization> how = quantizationAt(model, id, type);
  Step::require(how.has_value(), "its integers are not of 8 bits with one stored scale");
  return asInt8(*how);
}

}  // namespace

Quantization asInt8(Quantization how) {
  return {how.scale, how.zero - (how.type == ElementType::UInt8 ? 128 : 0)};
}

Tensor asHeld(const Tensor& constant) {
  Step::require(constant.count() > 0, "a tensor is empty");
  if (constant.type() == ElementType::Float32 || constant.type() == ElementType::Int8) return constant;
  Step::require(constant.type() == ElementType::UInt8, "it works on " + nameOf(constant.type()));
  const Tensor shifted = Tensor::allocate(ElementType::Int8, constant.shape());
  std::ranges::transform(constant.values<std::uint8_t>(), shifted.writable<std::int8_t>().begin(),
                         [](std::uint8_t value) { return static_cast<std::int8_t>(value - 128); });
  return shifted;
}

Step::Step(Assembler& into, const Model& model, const FactTable& facts, const LayerStep& step,
           const Views& views, bool inIntegers)
    : code(into),
      node(model.node(step.node)),
      call(node, operatorOf(model, node), facts),
      isInteger(inIntegers),
      model_(model),
      facts_(facts),
      step_(step),
      views_(views) {
  if (step.activation) bounds_ = boundsOf(model.node(step.activation));
}

View Step::input(std::size_t operand) {
  const LayerStep::Operand& own = step_.operands[operand];
  require(!isInteger || own.dequantize, "one of its inputs is not quantized");
  if (own.isStored) return View::of(asHeld(storedValueOf(isInteger ? own.held : node.input(operand))));
  const View& held = views_.at(own.held);
  return own.dequantize && !isInteger ? code.dequantized(held, quantizationOf(operand)) : held;
}

Tensor Step::storedValueOf(ValueId id) const {
  if (facts_.of(id).constant) return *facts_.of(id).constant;
  const Value& value = model_.value(id);
  if (value.weight) return value.weight->tensor;
  require(value.producer && !views_.contains(id), "what should be stored is computed");
  const Node& producer = model_.node(value.producer);
  std::vector<Tensor> inputs;
  inputs.reserve(producer.inputs.size());
  for (const ValueId input : producer.inputs) inputs.push_back(input ? storedValueOf(input) : Tensor());
  return evaluated(model_, producer, inputs,
                   std::ranges::find(producer.outputs, id) - producer.outputs.begin());
}

const Node* Step::dequantizing(std::size_t operand) const {
  return has(operand) && step_.operands[operand].dequantize ? &model_.node(step_.operands[operand].dequantize)
                                                            : nullptr;
}

Quantization Step::quantizationOf(std::size_t operand) const {
  const LayerStep::Operand& own = step_.operands[operand];
  require(own.dequantize || node.is("DequantizeLinear"), "one of its inputs is not quantized");
  return heldQuantizationAt(model_, own.dequantize ? own.dequantize : step_.node, facts_.of(own.held).type);
}

Quantization Step::resultQuantization() const {
  return heldQuantizationAt(model_, step_.lastNode(), facts_.of(step_.results[0]).type);
}

Bounds Step::boundsOf(const Node& clamp) const {
  if (clamp.is("Relu")) return {0, INFINITY};
  const auto bound = [&](std::size_t input, const char* attribute, float usual) {
    if (const auto* given = clamp.attribute<float>(attribute)) return *given;
    return clamp.input(input) ? static_cast<float>(toScalar(storedValueOf(clamp.input(input)))) : usual;
  };
  const float high = bound(2, "max", INFINITY);
  return {std::min(bound(1, "min", -INFINITY), high), high};
}

Tensor Step::resultFor(const Tensor& first) const {
  std::vector<Tensor> inputs{first};
  for (std::size_t operand = 1; operand < node.inputs.size(); ++operand)
    inputs.push_back(has(operand) ? stored(operand) : Tensor());
  return evaluated(model_, node, inputs);
}

View Step::finished(const View& result, std::optional<Quantization> from) {
  const Bounds bounds = takeBounds();
  if (isInteger)
    return code.rescaled(result, from.value_or(resultQuantization()), resultQuantization(), bounds);
  const View clamped = bounds == Bounds()
                           ? result
                           : code.combined("fwLarger", result, View::of(Tensor::scalar(bounds.low)), bounds);
  return step_.quantize ? code.quantized(clamped, resultQuantization()) : clamped;
}

}  // namespace gw::firmware
