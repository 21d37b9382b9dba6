#pragma once

#include "core/reduce/rewriter.h"
#include "core/reduce/rule.h"

namespace gw {

/// Removes a node whose first output equals `source`, and points that output's readers there.
inline Outcome bypass(Rewriter& graph, NodeId id, ValueId source) {
  const ValueId result = graph.node(id).output(0);
  if (result) {
    if (auto obstacle = graph.obstacleToReplacing(result, source))
      return Outcome::declined(std::move(*obstacle));
    if (graph.value(result).uses.empty() && graph.value(source).producer)
      graph.creditTo(graph.value(source).producer);
    graph.replaceUses(result, source);
  }
  graph.remove(id);
  return Outcome::applied();
}

}  // namespace gw
