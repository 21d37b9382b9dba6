#pragma once

#include <vector>

#include "core/graph/builder.h"
#include "core/reduce/rewriter.h"

namespace gw {

/// Puts new nodes in the place of one node.
class Replacement : public Builder {
 public:
  Replacement(Rewriter& graph, NodeId old) : Builder(graph, old), graph_(graph) {}

  /// As an attribute or as an input, whichever the model's opset wants.
  void setList(Node& node, const Call::MovedList& list, const Ints& numbers);

  /// Swaps the old node for the last new one, which takes over its outputs unless it has its own, and removes
  /// what only the old one needed.
  Outcome finish(Node node);

 private:
  Rewriter& graph_;
};

/// Removes a node whose first output equals `source`, and points that output's readers there.
Outcome bypass(Rewriter& graph, NodeId id, ValueId source);

/// Replaces a node with a copy that has other inputs.
Outcome rewire(Rewriter& graph, NodeId id, std::vector<ValueId> inputs);

}  // namespace gw
