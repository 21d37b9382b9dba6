#include "core/ops/support/compose.h"

#include "core/ops/inference.h"
#include "core/tensor/convert.h"

namespace gw {

Tensor Compose::operator()(std::string_view opType, const std::vector<Tensor>& inputs,
                           std::vector<Attribute> attributes) const {
  return withOutputs(1, opType, inputs, std::move(attributes)).front();
}

std::vector<Tensor> Compose::withOutputs(int outputs, std::string_view opType,
                                         const std::vector<Tensor>& inputs,
                                         std::vector<Attribute> attributes) const {
  const Node node{.opType = std::string(opType),
                  .outputs = std::vector(outputs, ValueId::at(0)),
                  .attributes = std::move(attributes)};
  const BoundOperator bound = OperatorRegistry::standard().bind("", opType, kNewestOpset);
  if (!bound.definition) failUnsupported("the operator {} is not supported", opType);
  const ConstantInputs arguments(inputs);
  const Call call(node, bound, arguments.facts());
  return PreparedNode(op_.isRunning() ? call.forRunning() : call, op_.runtime().threads)
      .run(inputs, op_.runtime());
}

Tensor Compose::input(int index) const {
  if (!op_.has(index)) return {};
  const Tensor& given = op_.input(index);
  return isFloating(given.type()) && bitsOf(given.type()) < 32 ? convert(given, ElementType::Float32) : given;
}

void Compose::finish(int output, const Tensor& result) const {
  if (op_.wants(output))
    op_.setOutput(output, convert(result, op_.outputType(output)).reshaped(op_.outputShape(output)));
}

Tensor Compose::slice(const Tensor& x, std::int64_t axis, std::int64_t start, std::int64_t end) const {
  return (*this)("Slice", {x, Tensor::list(Ints{start}), Tensor::list(Ints{end}), Tensor::list(Ints{axis})});
}

Tensor Compose::at(const Tensor& x, std::int64_t axis, std::int64_t position) const {
  return (*this)("Gather", {x, Tensor::scalar(position)}, {{"axis", axis}});
}

Tensor Compose::concat(const std::vector<Tensor>& parts, std::int64_t axis) const {
  if (parts.empty()) failUnsupported("an empty sequence is not supported");
  return (*this)("Concat", parts, {{"axis", axis}});
}

Tensor Compose::stack(std::vector<Tensor> parts, std::int64_t axis) const {
  for (Tensor& part : parts) part = (*this)("Unsqueeze", {part, Tensor::list(Ints{axis})});
  return concat(parts, axis);
}

Tensor Compose::countingTo(std::int64_t first, std::int64_t end) const {
  return (*this)("Range", {Tensor::scalar(first), Tensor::scalar(end), Tensor::scalar(std::int64_t{1})});
}

Facts inferAs(std::string_view opType, const std::vector<Facts>& inputs, std::vector<Attribute> attributes) {
  const Node node{
      .opType = std::string(opType), .outputs = {ValueId::at(0)}, .attributes = std::move(attributes)};
  std::vector<const Facts*> arguments(inputs.size());
  std::ranges::transform(inputs, arguments.begin(), [](const Facts& facts) { return &facts; });
  return inferOutputs(Call(node, OperatorRegistry::standard().bind("", opType, kNewestOpset), arguments))
      .front();
}

Tensor scalarLike(const Tensor& like, double number) {
  return convert(Tensor::scalar(number), like.type());
}

Tensor alongAxis(const Tensor& vector, std::int64_t axis, std::int64_t rank) {
  Shape shape(rank - axis, 1);
  shape.at(0) = vector.count();
  return vector.reshaped(std::move(shape));
}

}  // namespace gw
