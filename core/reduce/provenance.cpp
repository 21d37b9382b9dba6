#include "core/reduce/provenance.h"

#include <algorithm>
#include <set>

#include "core/graph/traversal.h"

namespace gw {
namespace {

/// Follows rewrites from `first`: `nodesOf` lists a rewrite's nodes, and `next` the rewrite to follow for a
/// node that is not an end.
template <class NodesOf, class Next>
std::vector<NodeId> trace(std::size_t first, const NodesOf& nodesOf, const Next& next) {
  std::set<NodeId> ends;
  std::set<std::size_t> seen{first};
  for (std::vector<std::size_t> pending{first}; !pending.empty();) {
    const std::size_t rewrite = pending.back();
    pending.pop_back();
    for (const NodeId node : nodesOf(rewrite)) {
      const std::optional<std::size_t> further = next(node);
      if (!further) ends.insert(node);
      if (further && seen.insert(*further).second) pending.push_back(*further);
    }
  }
  return {ends.begin(), ends.end()};
}

}  // namespace

Provenance::Provenance(const Model& original, const Model& result, std::span<const Rewrite> rewrites)
    : original_(original),
      result_(result),
      rewrites_(rewrites),
      removedBy_(result.nodeIdCount()),
      addedBy_(removedBy_.size()) {
  for (std::size_t index = 0; index < rewrites.size(); ++index) {
    for (const Change& change : rewrites[index].changes) {
      if (const auto* presence = std::get_if<changes::NodePresence>(&change)) {
        (presence->present ? addedBy_ : removedBy_)[presence->node.index] = index;
      }
    }
  }
}

Fate Provenance::fateOf(NodeId node) const {
  if (removedBy(node)) return Fate::Removed;
  if (!isOriginal(node)) return Fate::Added;
  return readsSomethingElse(node) || hasRewrittenSubgraph(node) ? Fate::Changed : Fate::None;
}

bool Provenance::readsSomethingElse(NodeId node) const {
  const auto isFixed = [](const Model& model, ValueId id) {
    const Value& value = model.value(id);
    return value.isConstant() || (value.producer && model.node(value.producer).is("Constant"));
  };
  // Where a constant is kept makes no difference to its reader.
  return !std::ranges::equal(original_.node(node).inputs, result_.node(node).inputs,
                             [&](ValueId before, ValueId after) {
                               if (!before || !after) return before == after;
                               return isFixed(result_, after) ? isFixed(original_, before) : before == after;
                             });
}

bool Provenance::hasRewrittenSubgraph(NodeId node) const {
  bool rewritten = false;
  for (const GraphId subgraph : original_.node(node).subgraphs()) {
    forEachNode(original_, subgraph, [&](NodeId inner) {
      rewritten = rewritten || removedBy(inner) || readsSomethingElse(inner);
    });
  }
  return rewritten;
}

std::optional<std::size_t> Provenance::removedBy(NodeId node) const {
  return removedBy_[node.index];
}

std::optional<std::size_t> Provenance::addedBy(NodeId node) const {
  return addedBy_[node.index];
}

std::vector<NodeId> Provenance::originsOf(std::size_t rewrite) const {
  const auto actedOn = [&](std::size_t index) {
    const std::vector<NodeId> removed = rewrites_[index].removedNodes();
    return removed.empty() ? rewrites_[index].rewiredNodes() : removed;
  };
  return trace(rewrite, actedOn, [&](NodeId node) { return addedBy(node); });
}

std::vector<NodeId> Provenance::survivorsOf(std::size_t rewrite) const {
  return trace(
      rewrite, [&](std::size_t index) { return rewrites_[index].heirs; },
      [&](NodeId node) { return removedBy(node); });
}

std::vector<NodeId> Provenance::inOriginal(NodeId node) const {
  return addedBy(node) ? originsOf(*addedBy(node)) : std::vector{node};
}

std::vector<NodeId> Provenance::inResult(NodeId node) const {
  return removedBy(node) ? survivorsOf(*removedBy(node)) : std::vector{node};
}

}  // namespace gw
