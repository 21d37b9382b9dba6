#include "core/graph/traversal.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/base/error.h"

namespace gw {

std::vector<NodeId> sortedNodes(const Model& model, GraphId graph) {
  enum class State : std::uint8_t { Waiting, OnPath, Done };
  std::vector<NodeId> stored;
  std::ranges::copy_if(model.graph(graph).nodes, std::back_inserter(stored),
                       [&](NodeId id) { return model.node(id).present; });
  std::ranges::stable_sort(stored, {}, [&](NodeId id) { return model.node(id).position; });

  std::vector<NodeId> sorted;
  sorted.reserve(stored.size());
  std::unordered_map<NodeId, State> states(stored.size());
  std::vector<NodeId> stack(stored.rbegin(), stored.rend());
  while (!stack.empty()) {
    const NodeId id = stack.back();
    State& state = states[id];
    if (state != State::Waiting) {
      if (state == State::OnPath) sorted.push_back(id);
      state = State::Done;
      stack.pop_back();
      continue;
    }
    state = State::OnPath;
    std::vector<ValueId> needed = dependencies(model, model.node(id));
    std::ranges::reverse(needed);
    for (const ValueId input : needed) {
      const Value& value = model.value(input);
      if (!value.producer || value.graph != graph) continue;
      const State producerState = states[value.producer];
      if (producerState == State::OnPath) {
        fail("the graph has a cycle: {} needs '{}', which depends on that node's own result",
             model.describe(id), value.name);
      }
      if (producerState == State::Waiting) stack.push_back(value.producer);
    }
  }
  return sorted;
}

std::vector<NodeId> sortedNodesWithSubgraphs(const Model& model, GraphId graph) {
  std::vector<NodeId> all;
  for (const NodeId id : sortedNodes(model, graph)) {
    for (const GraphId subgraph : model.node(id).subgraphs()) {
      std::ranges::copy(sortedNodesWithSubgraphs(model, subgraph), std::back_inserter(all));
    }
    all.push_back(id);
  }
  return all;
}

std::vector<GraphId> graphsWithin(const Model& model, GraphId graph) {
  std::vector<GraphId> graphs{graph};
  for (std::size_t next = 0; next < graphs.size(); ++next) {
    for (const NodeId id : model.graph(graphs[next]).nodes) {
      if (model.node(id).present) std::ranges::copy(model.node(id).subgraphs(), std::back_inserter(graphs));
    }
  }
  return graphs;
}

std::vector<NodeId> neededNodes(const Model& model, GraphId graph) {
  std::unordered_set<NodeId> needed;
  for (const Port& output : model.graph(graph).outputs) {
    if (output.value) needed.insert(model.value(output.value).producer);
  }
  std::vector<NodeId> nodes = sortedNodes(model, graph);
  for (std::size_t index = nodes.size(); index-- > 0;) {
    if (!needed.contains(nodes[index])) continue;
    for (const ValueId input : dependencies(model, model.node(nodes[index])))
      needed.insert(model.value(input).producer);
  }
  std::erase_if(nodes, [&](NodeId id) { return !needed.contains(id); });
  return nodes;
}

void forEachNode(const Model& model, GraphId graph, const std::function<void(NodeId)>& visit) {
  for (const GraphId nested : graphsWithin(model, graph)) {
    for (const NodeId id : model.graph(nested).nodes) {
      if (model.node(id).present) visit(id);
    }
  }
}

std::vector<ValueId> capturedValues(const Model& model, const Node& node) {
  std::vector<ValueId> captured;
  for (const GraphId subgraph : node.subgraphs()) {
    const std::vector<GraphId> graphs = graphsWithin(model, subgraph);
    const std::unordered_set<GraphId> inside(graphs.begin(), graphs.end());
    const auto note = [&](ValueId value) {
      if (value && !inside.contains(model.value(value).graph)) captured.push_back(value);
    };
    forEachNode(model, subgraph, [&](NodeId id) { std::ranges::for_each(model.node(id).inputs, note); });
    for (const GraphId graph : graphs) std::ranges::for_each(model.graph(graph).outputs, note, &Port::value);
  }
  std::ranges::sort(captured);
  captured.erase(std::unique(captured.begin(), captured.end()), captured.end());
  return captured;
}

std::vector<ValueId> dependencies(const Model& model, const Node& node) {
  std::vector<ValueId> needed = node.inputs;
  std::erase(needed, ValueId());
  std::ranges::copy(capturedValues(model, node), std::back_inserter(needed));
  return needed;
}

}  // namespace gw
