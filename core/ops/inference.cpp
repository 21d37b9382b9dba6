#include "core/ops/inference.h"

#include <limits>

#include "core/ops/size_demands.h"
#include "core/tensor/convert.h"

namespace gw {

Inference::Inference(const Call& call, const SubgraphRule& subgraphRule)
    : Call(call),
      outputs_(outputCount(), Facts{.type = has(0) ? type(0) : ElementType::Undefined}),
      subgraphRule_(subgraphRule) {}

std::vector<Facts> Inference::inferSubgraph(GraphId id, const std::vector<Facts>& inputs, int outputs) const {
  subgraph(id, inputs.size(), outputs);
  if (!subgraphRule_) failUnsupported("loops nest too deeply to be followed");
  return subgraphRule_(id, inputs);
}

void Inference::setType(int output, ElementType type) {
  if (output < outputCount()) outputs_[output].type = type;
}

void Inference::setShape(int output, Dims shape) {
  for (const Dim& size : shape) {
    if (size.number() && *size.number() < 0) fail("the result would have the shape {}", formatDims(shape));
    if (!size.name()) SizeDemands::note(SizeDemands::Kind::AtLeast, size, 1);
  }
  if (output < outputCount()) outputs_[output].shape = std::move(shape);
}

void Inference::setShape(int output, const Dims* shape) {
  if (shape) setShape(output, *shape);
}

void Inference::set(int output, Facts facts) {
  if (output < outputCount()) outputs_[output] = std::move(facts);
}

void Inference::setElements(Dims elements) {
  Facts& output = outputs_.front();
  const bool tracked = output.type == ElementType::Int64 || output.type == ElementType::Int32 ||
                       output.type == ElementType::Bool;
  if (!tracked || !output.shape || std::ssize(elements) > Facts::kMaxElements ||
      !product(*output.shape).is(std::ssize(elements))) {
    return;
  }
  using Int32 = std::numeric_limits<std::int32_t>;
  for (Dim& element : elements) {
    const std::int64_t number = element.number().value_or(0);
    if (output.type == ElementType::Int32 && (number < Int32::min() || number > Int32::max())) element = {};
  }
  if (const std::optional<Ints> numbers = toNumbers(elements); numbers && toNumbers(*output.shape)) {
    output.constant = convert(Tensor::of(*toNumbers(*output.shape), *numbers), output.type);
  } else {
    output.elements = std::move(elements);
  }
}

std::vector<Facts> inferOutputs(const Call& call, const SubgraphRule& subgraphRule) {
  const OperatorDefinition& definition = *call.boundOperator().definition;
  if (!definition.shapeRule) return std::vector<Facts>(call.outputCount());
  Inference inference(call, subgraphRule);
  definition.shapeRule(inference);
  return inference.takeOutputs();
}

void sameShapeAsInput(Inference& op) {
  op.setShape(0, op.shape(0));
}

void broadcastOfInputs(Inference& op) {
  Dims shape;
  for (int input = 0; input < op.inputCount(); ++input) {
    if (!op.shape(input)) return;
    shape = broadcastShapes(shape, *op.shape(input));
  }
  op.setShape(0, std::move(shape));
}

ShapeRule withType(ElementType type, ShapeRule rule) {
  return [type, rule = std::move(rule)](Inference& op) {
    op.setType(0, type);
    rule(op);
  };
}

}  // namespace gw
