#include "core/ops/gradients/tape.h"

#include "core/base/error.h"
#include "core/ops/training_domain.h"

namespace gw {

namespace {

Node inItsDomain(Node node) {
  if (OperatorRegistry::standard().find(kTrainingDomain, node.opType)) node.domain = kTrainingDomain;
  return node;
}

}  // namespace

Shape Tape::shapeOf(ValueId value) const {
  const std::optional<Dims>& dims = facts_.of(value).shape;
  std::optional<Shape> shape = dims ? toNumbers(*dims) : std::nullopt;
  if (!shape)
    failUnsupported("the size of '{}' is known only when the model runs", model().value(value).name);
  return std::move(*shape);
}

NodeId Tape::replace(NodeId old, Node replacement) {
  return infer(editor().replace(old, inItsDomain(std::move(replacement))));
}

NodeId Tape::insert(Node node) {
  return infer(Builder::insert(inItsDomain(std::move(node))));
}

NodeId Tape::infer(NodeId id) {
  facts_.infer(id);
  if (facts_.contradictions().contains(id))
    fail("{}: {}", model().describe(id), facts_.contradictions().at(id));
  return id;
}

ValueId Tape::weight(const std::string& name, Tensor tensor) {
  const ValueId value = Builder::weight(name, std::move(tensor));
  facts_.noteWeight(value);
  return value;
}

ValueId Tape::reshape(ValueId x, const Shape& shape) {
  return shapeOf(x) == shape ? x : add("Reshape", {x, constant(Tensor::list(shape))});
}

ValueId Tape::expand(ValueId x, const Shape& shape) {
  return shapeOf(x) == shape ? x : add("Expand", {x, constant(Tensor::list(shape))});
}

ValueId Tape::sumTo(ValueId x, const Shape& shape) {
  return elementCount(shapeOf(x)) == elementCount(shape) ? reshape(x, shape)
                                                         : add("SumTo", {x}, {{"shape", shape}});
}

ValueId Tape::times(ValueId x, double factor) {
  return factor == 1 ? x : add("Mul", {x, real(factor)});
}

ValueId Tape::transpose(ValueId x, const Ints& permutation) {
  return std::ranges::is_sorted(permutation) ? x : add("Transpose", {x}, {{"perm", permutation}});
}

ValueId Tape::slice(ValueId x, std::int64_t axis, std::int64_t start, std::int64_t end) {
  if (opset() < 10)
    return add("Slice", {x}, {{"starts", Ints{start}}, {"ends", Ints{end}}, {"axes", Ints{axis}}});
  const auto list = [&](std::int64_t number) { return constant(Tensor::list(Ints{number})); };
  return add("Slice", {x, list(start), list(end), list(axis)});
}

}  // namespace gw
