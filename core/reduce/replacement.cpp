#include "core/reduce/replacement.h"

#include "core/reduce/objections.h"

namespace gw {
namespace {

/// "/fc/MatMul_1" becomes "/fc/Gemm_1", and "fc" stays "fc".
std::string nameFor(const Node& old, const std::string& opType) {
  std::string name = old.name;
  const std::size_t at = name.rfind(old.opType);
  const bool isInLastPart = at != std::string::npos && name.find('/', at) == std::string::npos;
  return isInLastPart ? name.replace(at, old.opType.size(), opType) : name;
}

}  // namespace

ValueId Replacement::constant(std::string_view role, Tensor tensor) {
  return graph_.addWeight(old_.graph, fmt::format("{}_{}", graph_.model().labelOf(id_), role),
                          std::move(tensor));
}

Node Replacement::draft(const std::string& opType, std::vector<ValueId> inputs,
                        std::vector<Attribute> attributes) const {
  return {.opType = opType,
          .inputs = std::move(inputs),
          .attributes = std::move(attributes),
          .name = nameFor(old_, opType),
          .docString = old_.docString,
          .extras = old_.extras,
          .graph = old_.graph,
          .position = old_.position};
}

void Replacement::setList(Node& node, const Call::MovedList& list, const Ints& numbers) {
  if (graph_.opset() < list.inputSince) return setAttribute(node, list.attribute, numbers);
  node.inputs.resize(std::max<std::size_t>(node.inputs.size(), list.input + 1));
  node.inputs[list.input] = integers(list.attribute, numbers);
}

ValueId Replacement::add(Node node) {
  const std::string& stem = graph_.value(valueOfSubject(graph_.model(), {.node = id_})).name;
  const ValueId result = graph_.addValue(old_.graph, stem + '_' + node.opType);
  node.outputs = {result};
  graph_.addNode(std::move(node));
  return result;
}

Outcome Replacement::finish(Node node) {
  if (node.outputs.empty()) node.outputs = old_.outputs;
  graph_.replace(id_, std::move(node));
  graph_.removeOrphansOf(id_);
  return Outcome::applied();
}

Outcome bypass(Rewriter& graph, NodeId id, ValueId source) {
  if (const ValueId result = graph.node(id).output(0)) {
    if (auto obstacle = graph.obstacleToReplacing(result, source)) {
      // An Identity carries the name, where that lets the nodes before this one go.
      const std::vector<ValueId>& inputs = graph.node(id).inputs;
      if (std::ranges::count(inputs, source) > 0 || graph.node(id).outputs.size() > 1)
        return Outcome::declined(std::move(*obstacle));
      Replacement replacement(graph, id);
      return replacement.finish(replacement.draft("Identity", {source}));
    }
    if (graph.value(result).uses.empty() && graph.value(source).producer)
      graph.creditTo(graph.value(source).producer);
    graph.replaceUses(result, source);
  }
  graph.remove(id);
  graph.removeOrphansOf(id);
  return Outcome::applied();
}

Outcome rewire(Rewriter& graph, NodeId id, std::vector<ValueId> inputs) {
  Node changed = graph.node(id);
  changed.inputs = std::move(inputs);
  return Replacement(graph, id).finish(std::move(changed));
}

void setAttribute(Node& node, const std::string& name, Attribute::Content content) {
  removeAttribute(node, name);
  node.attributes.push_back({name, std::move(content)});
}

void removeAttribute(Node& node, std::string_view name) {
  std::erase_if(node.attributes, [&](const Attribute& attribute) { return attribute.name == name; });
}

}  // namespace gw
