#include "core/graph/graph_builder.h"

namespace gw {

GraphBuilder::GraphBuilder(const std::string& graphName, std::int64_t opset) {
  model_.editHeader() = {.opsets = {{"", opset}}, .producer = "Graphwright"};
  model_.editGraph(Model::kMainGraph).name = graphName;
}

ValueId GraphBuilder::input(const std::string& name, ElementType type, Dims shape) {
  const ValueId value = model_.addValue(Model::kMainGraph, names_.take(name));
  model_.addInput(Model::kMainGraph, {.value = value, .declared = {type, std::move(shape)}});
  return value;
}

ValueId GraphBuilder::weight(const std::string& name, Tensor tensor) {
  const ValueId value = model_.addValue(Model::kMainGraph, names_.take(name));
  model_.setWeight(value, store(std::move(tensor)));
  return value;
}

ValueId GraphBuilder::constant(Tensor tensor) {
  return add("Constant", {}, {{"value", store(std::move(tensor))}});
}

ValueId GraphBuilder::add(const std::string& opType, std::vector<ValueId> inputs,
                          std::vector<Attribute> attributes) {
  const std::string name = names_.take(scope_ + '/' + opType);
  const ValueId result = model_.addValue(Model::kMainGraph, names_.take(name + "_output_0"));
  const NodeId node = model_.addNode({.opType = opType,
                                      .inputs = std::move(inputs),
                                      .outputs = {result},
                                      .attributes = std::move(attributes),
                                      .name = name,
                                      .graph = Model::kMainGraph,
                                      .position = static_cast<std::int32_t>(model_.nodeIdCount())});
  model_.setPresent(node, true);
  return result;
}

void GraphBuilder::output(ValueId value, const std::string& name, TensorType type) {
  model_.setName(value, names_.take(name));
  model_.addOutput(Model::kMainGraph, {.value = value, .declared = std::move(type)});
}

}  // namespace gw
