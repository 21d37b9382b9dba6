#include <algorithm>

#include "core/ops/parameters.h"
#include "core/reduce/rewriter.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

/// Lets `outer`, a changed copy of the node `id`, read the input of `inner` instead of its result.
Outcome skipOver(Rewriter& graph, NodeId inner, NodeId id, Node outer) {
  outer.inputs[0] = graph.node(inner).input(0);
  graph.replace(id, std::move(outer));
  graph.removeIfUnused(inner);
  return Outcome::applied();
}

Outcome mergeTransposes(Rewriter& graph, NodeId id) {
  Node outer = graph.node(id);
  const NodeId inner = graph.producer(outer.input(0), "Transpose");
  if (!inner || graph.node(inner).graph != outer.graph) return Outcome::noMatch();

  std::optional<std::int64_t> rank;
  if (const auto& shape = graph.facts().of(outer.input(0)).shape) rank = std::ssize(*shape);
  for (const Node* transpose : {&graph.node(inner), &graph.node(id)}) {
    if (const auto* given = transpose->attribute<Ints>("perm")) rank = std::ssize(*given);
  }
  if (!rank) return Outcome::declined("the rank of its input is not known");
  if (*rank == 0) return Outcome::noMatch();
  outer.attributes = {
      {"perm", permuted(*permutationOf(graph.node(inner), rank), *permutationOf(outer, rank))}};
  return skipOver(graph, inner, id, std::move(outer));
}

Outcome mergeReshapes(Rewriter& graph, NodeId id) {
  const Node& outer = graph.node(id);
  const NodeId inner = graph.producer(outer.input(0), classes::kReshaping);
  if (!inner || graph.node(inner).graph != outer.graph) return Outcome::noMatch();
  if (!outer.flag("allowzero")) {
    // A 0 copies a size from the node's own input, which is about to change.
    const Tensor* target = graph.constant(outer.input(1));
    if (!target)
      return Outcome::declined(
          "its target shape is computed, and a 0 in it would copy a size from its input");
    if (std::ranges::count(toVector<std::int64_t>(*target), 0) > 0) {
      return Outcome::declined("a 0 in its target shape copies a size from its input");
    }
  }
  return skipOver(graph, inner, id, outer);
}

}  // namespace

OptimizerSet chainSet() {
  return OptimizerSet("Chains")
      .declare(
          {.name = "transpose-chain",
           .title = "Merge Transposes",
           .description = "Replaces a Transpose of a Transpose with one that has the combined permutation.",
           .appliesTo = {"Transpose"}},
          mergeTransposes)
      .declare({.name = "reshape-chain",
                .title = "Merge Reshapes",
                .description = "Lets a Reshape skip a Reshape, Flatten, Squeeze or Unsqueeze before it.",
                .appliesTo = {"Reshape"}},
               mergeReshapes);
}

}  // namespace gw
