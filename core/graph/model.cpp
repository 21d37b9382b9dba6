#include "core/graph/model.h"

#include <algorithm>

#include <fmt/core.h>

namespace gw {

std::string TensorType::toString() const {
  if (element == ElementType::Undefined && !shape) return "unknown";
  return fmt::format("{} {}", element == ElementType::Undefined ? "?" : nameOf(element),
                     shape ? formatDims(*shape) : "of unknown shape");
}

std::optional<std::int64_t> versionOf(const std::vector<Opset>& opsets, std::string_view domain) {
  // With a domain imported twice, ONNX binds to the higher version.
  std::optional<std::int64_t> highest;
  for (const Opset& opset : opsets) {
    if (canonicalDomain(opset.domain) == canonicalDomain(domain)) {
      highest = std::max(highest.value_or(opset.version), opset.version);
    }
  }
  return highest;
}

Model::Model() {
  addGraph({});
}

const Function* Model::calledFunction(const Node& node) const {
  const auto nameAt = [this](std::size_t index) -> const std::string& { return functions_[index].name; };
  for (const std::size_t index : std::ranges::equal_range(functionsByName_, node.opType, {}, nameAt)) {
    const Function& function = functions_[index];
    if (canonicalDomain(function.domain) == canonicalDomain(node.domain) &&
        function.overload == node.overload) {
      return &function;
    }
  }
  return nullptr;
}

const std::string& Model::labelOf(NodeId id) const {
  const Node& labelled = node(id);
  return labelled.name.empty() && labelled.output(0) ? value(labelled.output(0)).name : labelled.name;
}

std::string Model::describe(NodeId id) const {
  return fmt::format("{} '{}'", node(id).opType, labelOf(id));
}

GraphId Model::addGraph(GraphId parent) {
  graphs_.push_back({.parent = parent});
  return GraphId::at(graphs_.size() - 1);
}

ValueId Model::addValue(GraphId graph, std::string name) {
  values_.push_back({.name = std::move(name), .graph = graph});
  return editGraph(graph).values.emplace_back(ValueId::at(values_.size() - 1));
}

void Model::addInput(GraphId graph, Port port) {
  values_[port.value.index].isInput = true;
  editGraph(graph).inputs.push_back(std::move(port));
}

void Model::addOutput(GraphId graph, Port port) {
  values_[port.value.index].outputOf.push_back(graph);
  editGraph(graph).outputs.push_back(std::move(port));
}

void Model::addFunction(Function function) {
  const auto nameAt = [this](std::size_t index) -> const std::string& { return functions_[index].name; };
  functionsByName_.insert(std::ranges::upper_bound(functionsByName_, function.name, {}, nameAt),
                          functions_.size());
  functions_.push_back(std::move(function));
}

NodeId Model::addNode(Node node) {
  node.present = false;
  const GraphId graph = node.graph;
  nodes_.push_back(std::move(node));
  return editGraph(graph).nodes.emplace_back(NodeId::at(nodes_.size() - 1));
}

void Model::setPresent(NodeId id, bool present) {
  Node& changed = nodes_[id.index];
  changed.present = present;
  for (std::int32_t index = 0; index < std::ssize(changed.inputs); ++index) {
    track(changed.inputs[index], {id, index}, present);
  }
  for (const ValueId output : changed.outputs) {
    if (output) values_[output.index].producer = present ? id : NodeId();
  }
}

void Model::setInput(Use use, ValueId value) {
  ValueId& input = nodes_[use.node.index].inputs[use.inputIndex];
  track(input, use, false);
  input = value;
  track(input, use, true);
}

void Model::setOutput(GraphId graph, std::size_t index, ValueId value) {
  ValueId& port = editGraph(graph).outputs[index].value;
  if (port) {
    std::vector<GraphId>& ports = values_[port.index].outputOf;
    ports.erase(std::ranges::find(ports, graph));
  }
  port = value;
  if (port) values_[port.index].outputOf.push_back(graph);
}

void Model::track(ValueId value, Use use, bool reads) {
  if (!value) return;
  std::vector<Use>& uses = values_[value.index].uses;
  if (reads) {
    uses.push_back(use);
    return;
  }
  // A shared constant has thousands of readers, and the one that leaves is usually among the latest.
  *std::find(uses.rbegin(), uses.rend(), use) = uses.back();
  uses.pop_back();
}

}  // namespace gw
