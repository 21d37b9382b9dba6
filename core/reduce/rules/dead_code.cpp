#include <algorithm>

#include "core/graph/traversal.h"
#include "core/reduce/rewriter.h"
#include "core/reduce/rules/standard_sets.h"

namespace gw {
namespace {

bool involvesUnknownOperator(const Rewriter& graph, NodeId id) {
  const auto isOpaque = [&](NodeId node) {
    const BoundOperator op = graph.operatorOf(node);
    return op.isA(classes::kUnknown) || op.isA(classes::kFunctionCall);
  };
  bool found = isOpaque(id);
  for (const GraphId subgraph : graph.node(id).subgraphs()) {
    forEachNode(graph.model(), subgraph, [&](NodeId inner) { found = found || isOpaque(inner); });
  }
  return found;
}

Outcome removeDeadNode(Rewriter& graph, NodeId id) {
  if (std::ranges::any_of(graph.node(id).outputs,
                          [&](ValueId output) { return output && graph.value(output).isUsed(); })) {
    return Outcome::noMatch();
  }
  if (involvesUnknownOperator(graph, id))
    return Outcome::declined("nothing reads it, but an unknown operator may have side effects");
  graph.remove(id);
  return Outcome::applied();
}

Outcome removeUnusedWeight(Rewriter& graph, ValueId id) {
  if (graph.value(id).isUsed()) return Outcome::noMatch();
  graph.setWeight(id, nullptr);
  return Outcome::applied();
}

}  // namespace

OptimizerSet deadCodeSet() {
  return OptimizerSet("Dead code")
      .declare({.name = "dead-nodes",
                .title = "Remove dead nodes",
                .description = "Removes a node when nothing reads any of its outputs.",
                .appliesTo = {"Operator", "Invalid"},
                .level = Level::Essential},
               removeDeadNode)
      .declare({.name = "unused-weights",
                .title = "Remove unused weights",
                .description = "Removes an initializer that nothing reads and that is not an input.",
                .appliesTo = {"Weight"},
                .level = Level::Essential,
                .isBookkeeping = true},
               removeUnusedWeight);
}

}  // namespace gw
