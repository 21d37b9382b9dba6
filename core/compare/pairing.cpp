#include "core/compare/pairing.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <unordered_set>

#include <fmt/core.h>

#include "core/graph/traversal.h"
#include "core/ops/parameters.h"

namespace gw {
namespace {

class Matcher {
 public:
  Matcher(const Model& first, const Model& second) : first_(first), second_(second) {}

  Pairing run(const Progress& progress) {
    graphs_.emplace_back(Model::kMainGraph, Model::kMainGraph);
    for (const Function& function : second_.functions()) {
      const Function* twin = first_.calledFunction(
          {.opType = function.name, .domain = function.domain, .overload = function.overload});
      if (twin) graphs_.emplace_back(twin->body, function.body);
    }
    for (; !graphs_.empty(); graphs_.pop_front()) {
      progress.throwIfCancelled();
      pairGraphs(graphs_.front().first, graphs_.front().second);
    }
    return std::move(pairing_);
  }

 private:
  void pairGraphs(GraphId a, GraphId b) {
    if (!takenGraphs_.insert(a).second) return;
    pairing_.graphs[b] = a;
    pairPorts(first_.graph(a).inputs, second_.graph(b).inputs, a == Model::kMainGraph);
    pairPorts(first_.graph(a).outputs, second_.graph(b).outputs, a == Model::kMainGraph);
    // Exporters number their nodes, so an equal name counts for less than an equal weight.
    pairByKey(a, b, weightKey);
    pairByKey(a, b, [](const Model& model, NodeId id) {
      return model.node(id).name.find('/') == std::string::npos ? "" : model.node(id).name;
    });
    spread(true);
    spread(false);
    pairByKey(a, b, [](const Model& model, NodeId id) { return model.node(id).name; });
    pairByKey(a, b, [](const Model& model, NodeId id) {
      return model.node(id).output(0) ? model.value(model.node(id).output(0)).name : "";
    });
    spread(false);
  }

  void pairPorts(const std::vector<Port>& a, const std::vector<Port>& b, bool byName) {
    for (std::size_t index = 0; index < b.size(); ++index) {
      const auto isNamesake = [&](const Port& port) {
        return first_.value(port.value).name == second_.value(b[index].value).name;
      };
      const auto twin =
          byName ? std::ranges::find_if(a, isNamesake) - a.begin() : static_cast<std::ptrdiff_t>(index);
      if (twin < std::ssize(a)) pairValues(a[twin].value, b[index].value);
    }
  }

  /// The start of the node's first large constant.
  static std::string weightKey(const Model& model, NodeId id) {
    constexpr std::size_t kSampled = 64;
    for (const ValueId input : model.node(id).inputs) {
      const StoredTensorPtr stored = fixedTensorOf(model, input);
      if (stored && isFloating(stored->tensor.type()) && stored->tensor.bytes().size() >= kSampled)
        return fmt::format("{} {}", formatShape(stored->tensor.shape()),
                           stored->tensor.bytes().substr(0, kSampled));
    }
    return {};
  }

  /// Pairs the free nodes whose key is not empty and occurs once on each side.
  template <class Key>
  void pairByKey(GraphId a, GraphId b, const Key& keyOf) {
    std::map<std::string, std::array<std::vector<NodeId>, 2>> byKey;
    for (const bool isFirst : {true, false}) {
      const Model& model = isFirst ? first_ : second_;
      for (const NodeId id : model.graph(isFirst ? a : b).nodes) {
        const bool isFree = isFirst ? !takenNodes_.contains(id) : !pairing_.nodes.contains(id);
        const std::string key = isFree && model.node(id).present ? keyOf(model, id) : "";
        if (!key.empty()) byKey[model.node(id).opType + ' ' + key][isFirst ? 0 : 1].push_back(id);
      }
    }
    for (const auto& [key, nodes] : byKey) {
      if (nodes[0].size() == 1 && nodes[1].size() == 1 && canPair(nodes[0][0], nodes[1][0]))
        pairNodes(nodes[0][0], nodes[1][0]);
    }
  }

  bool canPair(NodeId a, NodeId b) const {
    if (!a || !b || takenNodes_.contains(a) || pairing_.nodes.contains(b)) return false;
    const Node& x = first_.node(a);
    const Node& y = second_.node(b);
    const auto graph = pairing_.graphs.find(y.graph);
    return x.opType == y.opType && canonicalDomain(x.domain) == canonicalDomain(y.domain) &&
           graph != pairing_.graphs.end() && graph->second == x.graph;
  }

  void pairValues(ValueId a, ValueId b) {
    if (!a || !b || takenValues_.contains(a) || pairing_.values.contains(b)) return;
    const auto graph = pairing_.graphs.find(second_.value(b).graph);
    if (graph == pairing_.graphs.end() || graph->second != first_.value(a).graph) return;
    takenValues_.insert(a);
    pairing_.values[b] = a;
    links_.emplace_back(a, b);
  }

  void pairNodes(NodeId a, NodeId b) {
    takenNodes_.insert(a);
    pairing_.nodes[b] = a;
    const Node& x = first_.node(a);
    const Node& y = second_.node(b);
    for (std::size_t index = 0; index < y.outputs.size(); ++index)
      pairValues(x.output(index), y.outputs[index]);
    for (std::size_t index = 0; index < y.inputs.size(); ++index) {
      if (x.input(index) && y.inputs[index]) inputLinks_.emplace_back(x.input(index), y.inputs[index]);
    }
    for (const Attribute& attribute : y.attributes) {
      const Attribute* twin = x.findAttribute(attribute.name);
      if (twin && twin->subgraphs().size() == 1 && attribute.subgraphs().size() == 1)
        graphs_.emplace_back(twin->subgraphs()[0], attribute.subgraphs()[0]);
    }
  }

  /// Upwards first, where there is one candidate only. A loose step also pairs readers that are not alike.
  void spread(bool isStrict) {
    for (std::size_t next = 0; next < links_.size() || !inputLinks_.empty();) {
      if (!inputLinks_.empty()) {
        const auto [a, b] = inputLinks_.front();
        inputLinks_.pop_front();
        pairProducers(a, b);
      } else {
        const auto [a, b] = links_[next++];
        pairProducers(a, b);
        pairReaders(a, b, isStrict);
      }
    }
    if (!isStrict) links_.clear();
  }

  void pairProducers(ValueId a, ValueId b) {
    const NodeId x = first_.value(a).producer;
    const NodeId y = second_.value(b).producer;
    if (canPair(x, y)) pairNodes(x, y);
  }

  void pairReaders(ValueId a, ValueId b, bool isStrict) {
    constexpr std::size_t kMostReaders = 64;
    if (first_.value(a).uses.size() > kMostReaders || fixedTensorOf(first_, a)) return;
    for (const Use use : second_.value(b).uses) {
      std::vector<NodeId> candidates;
      for (const Use other : first_.value(a).uses) {
        if (other.inputIndex == use.inputIndex && canPair(other.node, use.node) &&
            (!isStrict || areAlike(first_, other.node, second_, use.node)))
          candidates.push_back(other.node);
      }
      if (candidates.size() == 1 || (!isStrict && !candidates.empty()))
        pairNodes(candidates.front(), use.node);
    }
  }

  const Model& first_;
  const Model& second_;
  Pairing pairing_;
  std::unordered_set<GraphId> takenGraphs_;
  std::unordered_set<NodeId> takenNodes_;
  std::unordered_set<ValueId> takenValues_;
  std::deque<std::pair<GraphId, GraphId>> graphs_;
  /// Paired values, and the inputs of paired nodes, which may well be different tensors.
  std::vector<std::pair<ValueId, ValueId>> links_;
  std::deque<std::pair<ValueId, ValueId>> inputLinks_;
};

}  // namespace

Pairing pairModels(const Model& first, const Model& second, const Progress& progress) {
  return Matcher(first, second).run(progress);
}

bool areAlike(const Model& first, NodeId a, const Model& second, NodeId b) {
  const Node& x = first.node(a);
  const Node& y = second.node(b);
  const auto isShared = [&](const Attribute& attribute) {
    const Attribute* other = y.findAttribute(attribute.name);
    return other &&
           (attribute.subgraphs().empty() ? attribute.hasSameContent(*other)
                                          : attribute.subgraphs().size() == other->subgraphs().size());
  };
  const auto isSameOperand = [&](ValueId p, ValueId q) {
    const StoredTensorPtr one = fixedTensorOf(first, p);
    const StoredTensorPtr other = fixedTensorOf(second, q);
    return !p == !q && (!one || !other || one->tensor == other->tensor);
  };
  return x.outputs.size() == y.outputs.size() && x.attributes.size() == y.attributes.size() &&
         std::ranges::all_of(x.attributes, isShared) && std::ranges::equal(x.inputs, y.inputs, isSameOperand);
}

}  // namespace gw
