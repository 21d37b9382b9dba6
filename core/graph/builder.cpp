#include "core/graph/builder.h"

#include <algorithm>

#include <fmt/core.h>

namespace gw {
namespace {

/// "/fc/MatMul_1" becomes "/fc/Gemm_1", and "fc" stays "fc".
std::string nameAfter(const Node& old, const std::string& opType) {
  std::string name = old.name;
  const std::size_t at = name.rfind(old.opType);
  const bool isInLastPart = at != std::string::npos && name.find('/', at) == std::string::npos;
  return isInLastPart ? name.replace(at, old.opType.size(), opType) : name;
}

}  // namespace

Model emptyModel(const std::string& graphName, std::int64_t opset) {
  Model model;
  Editor editor(model);
  editor.setHeader({.opsets = {{"", opset}}, .producerName = "Graphwright"});
  editor.setNotes(Model::kMainGraph, {.name = graphName});
  return model;
}

ValueId Builder::input(const std::string& name, ElementType type, Dims shape) {
  const ValueId value = editor_.addValue(graph(), name);
  editor_.addPort(PortSide::Input, {value, {type, std::move(shape)}}, graph());
  return value;
}

void Builder::output(ValueId value, const std::string& name, TensorType type) {
  editor_.rename(value, name);
  editor_.addPort(PortSide::Output, {value, std::move(type)}, graph());
}

ValueId Builder::weight(const std::string& name, Tensor tensor) {
  return editor_.addWeight(graph(), name, std::move(tensor));
}

ValueId Builder::constant(std::string_view role, Tensor tensor) {
  const std::string stem = pattern_ ? model().labelOf(pattern_) + '_' : scope_ + '/';
  return weight(stem + std::string(role), std::move(tensor));
}

Node Builder::draft(const std::string& opType, std::vector<ValueId> inputs,
                    std::vector<Attribute> attributes) const {
  Node node{
      .opType = opType, .inputs = std::move(inputs), .attributes = std::move(attributes), .graph = graph()};
  if (pattern_) {
    const Node& old = editor_.node(pattern_);
    node.name = nameAfter(old, opType);
    node.docString = old.docString;
    node.extras = old.extras;
    node.position = old.position;
  } else {
    node.name = scope_ + '/' + opType;
    node.position = static_cast<std::int32_t>(model().nodeIdCount());
  }
  return node;
}

std::vector<ValueId> Builder::addWithOutputs(int outputs, Node node) {
  node.name = editor_.takeNodeName(node.name);
  const ValueId replaced = pattern_ ? editor_.node(pattern_).firstOutput() : ValueId();
  node.outputs.clear();
  for (int index = 0; index < outputs; ++index) {
    node.outputs.push_back(editor_.addValue(graph(), replaced
                                                         ? editor_.value(replaced).name + '_' + node.opType
                                                         : fmt::format("{}_output_{}", node.name, index)));
  }
  return editor_.node(insert(std::move(node))).outputs;
}

}  // namespace gw
