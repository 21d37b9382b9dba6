#include "core/compare/model_difference.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/compare/pairing.h"
#include "core/graph/editor.h"
#include "core/graph/traversal.h"

namespace gw {
namespace {

/// Gives each of the second model's ids its twin's number, or else a new one.
template <class Id>
class Renumbering {
 public:
  Renumbering(const std::unordered_map<Id, Id>& twins, std::size_t firstCount, std::size_t secondCount)
      : sources_(firstCount) {
    for (std::size_t index = 0; index < secondCount; ++index) {
      const auto twin = twins.find(Id::at(index));
      targets_.push_back(twin != twins.end() ? twin->second : Id::at(sources_.size()));
      if (twin == twins.end()) sources_.emplace_back();
      sources_[targets_.back().index] = Id::at(index);
    }
  }

  Id operator()(Id id) const { return id ? targets_[id.index] : id; }

  /// For each new id the second model's, or none where only the first has something.
  const std::vector<Id>& sources() const { return sources_; }

 private:
  std::vector<Id> sources_;
  std::vector<Id> targets_;
};

class Differ {
 public:
  Differ(const Model& first, const Model& second, const Pairing& pairing)
      : first_(first),
        second_(second),
        pairing_(pairing),
        graphs_(pairing.graphs, first.graphIdCount(), second.graphIdCount()),
        values_(pairing.values, first.valueIdCount(), second.valueIdCount()),
        nodes_(keptNodes(), first.nodeIdCount(), second.nodeIdCount()) {}

  Derivation run() {
    Derivation result;
    copySecond(result.model);
    result.journal = describe(result.model);
    return result;
  }

 private:
  std::unordered_map<NodeId, NodeId> keptNodes() const {
    std::unordered_map<NodeId, NodeId> kept = pairing_.nodes;
    std::erase_if(kept,
                  [&](const auto& pair) { return !areAlike(first_, pair.second, second_, pair.first); });
    return kept;
  }

  Node renumbered(Node node) const {
    for (std::vector<ValueId>* values : {&node.inputs, &node.outputs})
      std::ranges::transform(*values, values->begin(), std::cref(values_));
    for (Attribute& attribute : node.attributes) {
      if (auto* one = std::get_if<GraphId>(&attribute.content)) *one = graphs_(*one);
      if (auto* several = std::get_if<std::vector<GraphId>>(&attribute.content))
        std::ranges::transform(*several, several->begin(), std::cref(graphs_));
    }
    node.graph = graphs_(node.graph);
    return node;
  }

  /// Another tool may have shuffled the nodes. In the first model's order, its groups are in one piece again.
  std::vector<std::int32_t> positionsInFirst() const {
    std::vector<std::int32_t> positions(second_.nodeIdCount());
    for (std::size_t graph = 0; graph < second_.graphIdCount(); ++graph) {
      for (const NodeId id : sortedNodes(second_, GraphId::at(graph))) {
        for (const ValueId input : second_.node(id).inputs) {
          const NodeId producer = input ? second_.value(input).producer : NodeId();
          if (producer) positions[id.index] = std::max(positions[id.index], positions[producer.index]);
        }
        if (const auto twin = pairing_.nodes.find(id); twin != pairing_.nodes.end())
          positions[id.index] = first_.node(twin->second).position;
      }
    }
    return positions;
  }

  void copySecond(Model& model) const {
    Editor editor(model);
    editor.setHeader(second_.header());
    for (std::size_t index = 0; index < graphs_.sources().size(); ++index) {
      const GraphId source = graphs_.sources()[index];
      if (index > 0)
        editor.addGraph(source ? graphs_(second_.graph(source).parent)
                               : first_.graph(GraphId::at(index)).parent);
      if (source) editor.setNotes(GraphId::at(index), {.name = second_.graph(source).name});
    }
    for (std::size_t index = 0; index < values_.sources().size(); ++index) {
      const ValueId source = values_.sources()[index];
      const Value& value = source ? second_.value(source) : first_.value(ValueId::at(index));
      const ValueId id =
          editor.addValue(source ? graphs_(value.graph) : value.graph, value.name, Naming::Exact);
      if (source) editor.setWeight(id, value.weight);
      if (source && value.pinned) editor.pin(id);
    }
    const std::vector<std::int32_t> positions = positionsInFirst();
    for (std::size_t index = 0; index < nodes_.sources().size(); ++index) {
      const NodeId source = nodes_.sources()[index];
      Node node = source ? renumbered(second_.node(source)) : first_.node(NodeId::at(index));
      if (source) node.position = positions[source.index];
      source&& node.present ? editor.addNode(std::move(node), Naming::Exact)
                            : editor.addAbsentNode(std::move(node));
    }
    for (std::size_t index = 0; index < second_.graphIdCount(); ++index) {
      const GraphId id = GraphId::at(index);
      for (const PortSide side : {PortSide::Input, PortSide::Output}) {
        for (const Port& port : second_.graph(id).ports(side))
          editor.addPort(side, {values_(port.value), port.declared, port.extras}, graphs_(id));
      }
    }
    for (Function function : second_.functions()) {
      function.body = graphs_(function.body);
      editor.addFunction(std::move(function));
    }
  }

  bool isRemoved(NodeId id) const { return id && !nodes_.sources()[id.index]; }
  bool isAdded(NodeId id) const { return id && !first_.has(id); }

  /// For each node the least id of its difference. Those end at tensors that both models have, and at a size
  /// that can be taken in, or shared sizes and masks would make one of the whole model.
  std::vector<int> regionsIn(const Model& model) const {
    constexpr int kMostNodes = 16;
    std::vector<int> sizes(model.nodeIdCount(), 1);
    std::vector<int> leaders(model.nodeIdCount());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leaderOf = [&](int index) {
      while (leaders[index] != index) index = leaders[index] = leaders[leaders[index]];
      return index;
    };
    const auto join = [&](NodeId a, NodeId b) {
      if ((!isRemoved(a) && !isAdded(a)) || (!isRemoved(b) && !isAdded(b))) return;
      const auto [low, high] = std::minmax({leaderOf(a.index), leaderOf(b.index)});
      if (low == high || sizes[low] + sizes[high] > kMostNodes) return;
      leaders[high] = low;
      sizes[low] += sizes[high];
    };
    const auto producerIn = [](const Model& side, ValueId id) {
      return id ? side.value(id).producer : NodeId();
    };
    const std::map<NodeId, NodeId> twins(pairing_.nodes.begin(), pairing_.nodes.end());
    for (const auto& [b, a] : twins) join(a, nodes_(b));
    std::vector<bool> isShared(model.valueIdCount());
    for (const auto& [b, a] : std::map(pairing_.values.begin(), pairing_.values.end())) {
      join(producerIn(first_, a), producerIn(model, a));
      isShared[a.index] = !fixedTensorOf(first_, a);
    }
    for (const auto& [b, a] : twins) {
      for (std::size_t index = 0; index < first_.node(a).inputs.size(); ++index)
        join(producerIn(first_, first_.node(a).input(index)),
             producerIn(model, model.node(nodes_(b)).input(index)));
    }
    for (std::size_t index = leaders.size(); index-- > 0;) {
      const NodeId id = NodeId::at(index);
      for (const ValueId input : model.node(id).inputs) {
        if (input && !isShared[input.index]) join(id, producerIn(isRemoved(id) ? first_ : model, input));
      }
    }
    for (int& leader : leaders) leader = leaderOf(leader);
    return leaders;
  }

  Journal describe(const Model& model) const {
    const std::vector<int> regions = regionsIn(model);
    std::map<int, Rewrite> byRegion;
    for (std::size_t index = 0; index < regions.size(); ++index) {
      const NodeId id = NodeId::at(index);
      if (!isRemoved(id) && !isAdded(id)) continue;
      Rewrite& rewrite = byRegion[regions[index]];
      rewrite.changes.emplace_back(changes::NodePresence{id, isAdded(id)});
      if (isAdded(id)) rewrite.heirs.push_back(id);
      if (!rewrite.subject.node || !isAdded(id)) rewrite.subject.node = id;
    }
    Journal journal;
    for (auto& [region, rewrite] : byRegion) {
      const std::vector<NodeId> removed = rewrite.removedNodes();
      rewrite.rule = removed.empty() ? "Added" : (rewrite.heirs.empty() ? "Removed" : "Replaced");
      if (rewrite.heirs.empty()) rewrite.heirs = survivingReadersOf(removed);
      journal.push_back(std::move(rewrite));
    }
    return journal;
  }

  std::vector<NodeId> survivingReadersOf(const std::vector<NodeId>& removed) const {
    std::vector<NodeId> readers;
    for (const NodeId id : removed) {
      for (const ValueId output : first_.node(id).outputs) {
        for (const Use use : output ? first_.value(output).uses : std::vector<Use>()) {
          if (!isRemoved(use.node)) readers.push_back(use.node);
        }
      }
    }
    return readers;
  }

  const Model& first_;
  const Model& second_;
  const Pairing& pairing_;
  Renumbering<GraphId> graphs_;
  Renumbering<ValueId> values_;
  Renumbering<NodeId> nodes_;
};

}  // namespace

Derivation differenceBetween(const Model& first, const Model& second, const Progress& progress) {
  const Pairing pairing = pairModels(first, second, progress);
  return Differ(first, second, pairing).run();
}

}  // namespace gw
