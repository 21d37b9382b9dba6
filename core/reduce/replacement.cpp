#include "core/reduce/replacement.h"

namespace gw {

void Replacement::setList(Node& node, const Call::MovedList& list, const Ints& numbers) {
  if (graph_.opset() < list.inputSince) return node.setAttribute(list.attribute, numbers);
  node.inputs.resize(std::max<std::size_t>(node.inputs.size(), list.input + 1));
  node.inputs[list.input] = integers(list.attribute, numbers);
}

Outcome Replacement::finish(Node node) {
  if (node.outputs.empty()) node.outputs = graph_.node(pattern()).outputs;
  graph_.replace(pattern(), std::move(node));
  graph_.removeOrphansOf(pattern());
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

}  // namespace gw
