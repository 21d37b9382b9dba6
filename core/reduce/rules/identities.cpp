#include <algorithm>

#include "core/ops/parameters.h"
#include "core/reduce/rules/bypass.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

Outcome removeIdentity(Rewriter& graph, NodeId id) {
  return bypass(graph, id, graph.node(id).input(0));
}

Outcome removeDropout(Rewriter& graph, NodeId id) {
  const Node& dropout = graph.node(id);
  if (const ValueId training = dropout.input(2)) {
    const Tensor* mode = graph.constant(training);
    if (!mode || toScalar(*mode) != 0) return Outcome::declined("it may run in training mode");
  }
  if (dropout.output(1) && graph.value(dropout.output(1)).isUsed())
    return Outcome::declined("its mask is read");
  return bypass(graph, id, dropout.input(0));
}

bool keepsShape(const Facts& input, const Facts& output) {
  return input.shape && output.shape &&
         std::ranges::equal(*input.shape, *output.shape,
                            [](const Dim& a, const Dim& b) { return a.equals(b); });
}

bool changesNothing(const Rewriter& graph, const Node& node) {
  const Facts& input = graph.facts().of(node.input(0));
  const Facts& output = graph.facts().of(node.output(0));
  if (node.is("Cast") || node.is("CastLike"))
    return input.type != ElementType::Undefined && input.type == output.type;
  if (node.is("Concat")) return node.inputs.size() == 1;
  if (node.is("Transpose")) {
    const auto order =
        permutationOf(node, input.shape ? std::optional(std::ssize(*input.shape)) : std::nullopt);
    return order && std::ranges::is_sorted(*order);
  }
  return keepsShape(input, output);
}

Outcome removeNoOp(Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  return changesNothing(graph, node) ? bypass(graph, id, node.input(0)) : Outcome::noMatch();
}

}  // namespace

OptimizerSet identitySet() {
  return OptimizerSet("Identities")
      .declare({.name = "identity",
                .title = "Remove Identity",
                .description = "Connects the readers of an Identity to its input.",
                .appliesTo = {"Identity"},
                .level = Level::Essential},
               removeIdentity)
      .declare({.name = "dropout",
                .title = "Remove inference Dropout",
                .description = "Removes a Dropout that is not in training mode and whose mask nothing reads.",
                .appliesTo = {"Dropout"},
                .level = Level::Essential},
               removeDropout)
      .declare(
          {.name = "no-ops",
           .title = "Remove no-ops",
           .description = "Removes a Cast, Concat, Expand, Flatten, Reshape, Tile or Transpose that provably "
                          "returns its input.",
           .appliesTo = {"Cast", "CastLike", "Concat", "Expand", "Flatten", "Reshape", "Tile", "Transpose"}},
          removeNoOp);
}

}  // namespace gw
