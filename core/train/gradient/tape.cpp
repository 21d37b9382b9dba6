#include "core/train/gradient/tape.h"

#include "core/base/error.h"
#include "core/ops/training_domain.h"

namespace gw {

Tape::Tape(Model& model)
    : model_(model),
      facts_(model),
      valueNames_(UniqueNames::ofValues(model)),
      nodeNames_(UniqueNames::ofNodes(model)),
      opset_(versionOf(model.header().opsets, "").value_or(0)) {}

Shape Tape::shapeOf(ValueId value) const {
  const std::optional<Dims>& dims = facts_.of(value).shape;
  std::optional<Shape> shape = dims ? toNumbers(*dims) : std::nullopt;
  if (!shape) failUnsupported("the size of '{}' is known only when the model runs", model_.value(value).name);
  return std::move(*shape);
}

ValueId Tape::add(const std::string& opType, std::vector<ValueId> inputs, std::vector<Attribute> attributes) {
  return addWithOutputs(1, opType, std::move(inputs), std::move(attributes)).front();
}

std::vector<ValueId> Tape::addWithOutputs(int outputs, const std::string& opType, std::vector<ValueId> inputs,
                                          std::vector<Attribute> attributes) {
  Node node{.opType = opType,
            .inputs = std::move(inputs),
            .attributes = std::move(attributes),
            .name = nodeNames_.take(scope_ + '/' + opType),
            .graph = Model::kMainGraph,
            .position = static_cast<std::int32_t>(model_.nodeIdCount())};
  for (int index = 0; index < outputs; ++index)
    node.outputs.push_back(newValue(fmt::format("{}_output_{}", node.name, index)));
  return model_.node(insert(std::move(node))).outputs;
}

NodeId Tape::replace(NodeId old, Node replacement) {
  model_.setPresent(old, false);
  return insert(std::move(replacement));
}

NodeId Tape::insert(Node node) {
  if (OperatorRegistry::standard().find(kTrainingDomain, node.opType)) node.domain = kTrainingDomain;
  const NodeId id = model_.addNode(std::move(node));
  model_.setPresent(id, true);
  facts_.infer(id);
  if (facts_.contradictions().contains(id))
    fail("{}: {}", model_.describe(id), facts_.contradictions().at(id));
  return id;
}

ValueId Tape::newValue(const std::string& name) {
  return model_.addValue(Model::kMainGraph, valueNames_.take(name));
}

ValueId Tape::constant(Tensor tensor) {
  const ValueId value = newValue(scope_ + "/constant");
  model_.setWeight(value, store(std::move(tensor)));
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
  if (opset_ < 10)
    return add("Slice", {x}, {{"starts", Ints{start}}, {"ends", Ints{end}}, {"axes", Ints{axis}}});
  const auto list = [&](std::int64_t number) { return constant(Tensor::list(Ints{number})); };
  return add("Slice", {x, list(start), list(end), list(axis)});
}

}  // namespace gw
