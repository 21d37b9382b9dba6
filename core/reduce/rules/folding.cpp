#include <algorithm>
#include <set>

#include "core/base/checked_math.h"
#include "core/base/text.h"
#include "core/ops/execution.h"
#include "core/ops/parameters.h"
#include "core/reduce/rewriter.h"
#include "core/reduce/rules/standard_sets.h"

namespace gw {
namespace {

Outcome replaceWithWeights(Rewriter& graph, NodeId id, const std::vector<StoredTensorPtr>& tensors) {
  graph.remove(id);
  for (std::size_t index = 0; index < tensors.size(); ++index) {
    if (const ValueId output = graph.node(id).output(index)) graph.setWeight(output, tensors[index]);
  }
  return Outcome::applied();
}

Outcome storeConstant(Rewriter& graph, NodeId id) {
  const StoredTensorPtr tensor = tensorOf(graph.node(id));
  return tensor ? replaceWithWeights(graph, id, {tensor}) : Outcome::declined("it holds a sparse tensor");
}

bool readsOnlyConstants(const Rewriter& graph, const Node& node) {
  return !node.inputs.empty() &&
         std::ranges::all_of(node.inputs, [&](ValueId input) { return !input || graph.constant(input); });
}

/// Known from the shape rule, so that an oversized result is never computed.
std::optional<std::int64_t> growthFromFolding(const Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  std::int64_t growth = 0;
  for (const ValueId output : node.outputs) {
    const std::optional<std::int64_t> size = output ? graph.facts().of(output).byteSize() : 0;
    if (!size) return std::nullopt;
    growth = checkedAdd(growth, *size);
  }
  for (const ValueId input : std::set(node.inputs.begin(), node.inputs.end())) {
    if (input && graph.isReadOnlyBy(input, id)) growth -= graph.constant(input)->byteSize();
  }
  return growth;
}

Outcome foldConstants(Rewriter& graph, NodeId id, std::int64_t limit) {
  const Node& node = graph.node(id);
  const BoundOperator op = graph.operatorOf(id);
  if (!op.definition || op.isA(classes::kControlFlow) || node.is("Dropout") ||
      !readsOnlyConstants(graph, node))
    return Outcome::noMatch();
  if (op.isA(classes::kRandom)) return Outcome::declined("its result is random");
  if (op.isA(classes::kQuantization)) return Outcome::declined("quantized weights are kept quantized");
  const std::optional<std::int64_t> growth = growthFromFolding(graph, id);
  if (!growth) return Outcome::declined("the size of its result is not known in advance");
  if (*growth > limit) {
    return Outcome::declined(fmt::format("its result would add {} to the file, and the limit is {}",
                                         formatBytes(*growth), formatBytes(limit)));
  }
  std::vector<StoredTensorPtr> results;
  try {
    const std::vector<const Facts*> inputs = graph.facts().inputsOf(node);
    for (Tensor& tensor : evaluate(*op.definition, Call(node, op.opset, inputs)))
      results.push_back(store(std::move(tensor)));
  } catch (const Error& error) {
    return Outcome::declined(error.what());
  }
  return replaceWithWeights(graph, id, results);
}

Outcome foldKnownSizes(Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  const std::optional<Tensor>& known = graph.facts().of(node.output(0)).constant;
  // Whatever follows from stored constants alone is left to the rule above and its limit.
  const bool fromSizes = std::ranges::any_of(
      node.inputs, [&](ValueId input) { return input && !graph.facts().of(input).constant; });
  if (!known || !fromSizes || node.outputs.size() != 1) return Outcome::noMatch();
  return replaceWithWeights(graph, id, {store(*known)});
}

Outcome resolveCastLike(Rewriter& graph, NodeId id) {
  Node cast = graph.node(id);
  const ElementType type = graph.facts().of(cast.input(1)).type;
  if (type == ElementType::Undefined) return Outcome::declined("the type of its second input is not known");
  cast.opType = "Cast";
  cast.inputs.resize(1);
  cast.attributes.push_back({"to", static_cast<std::int64_t>(type)});
  graph.replace(id, std::move(cast));
  return Outcome::applied();
}

}  // namespace

OptimizerSet foldingSet() {
  return OptimizerSet("Constant folding")
      .declare({.name = "constant-nodes",
                .title = "Store Constants as weights",
                .description = "Replaces a Constant node with an initializer of the same name.",
                .appliesTo = {"Constant"},
                .level = Level::Essential},
               storeConstant)
      .declareFactory({.name = "fold-constants",
                       .title = "Fold constants",
                       .description = "Computes a node whose inputs are all constant, unless the result "
                                      "would grow the file past the limit.",
                       .appliesTo = {"Operator"},
                       .altersRounding = true},
                      [](const ReduceOptions& options) {
                        return [limit = options.foldLimitBytes](Rewriter& graph, NodeId id) {
                          return foldConstants(graph, id, limit);
                        };
                      })
      .declare(
          {.name = "fold-sizes",
           .title = "Fold known sizes",
           .description = "Replaces shape arithmetic with its result where that is the same for every input.",
           .appliesTo = {"ShapeQuery", "DataMovement", "Elementwise"}},
          foldKnownSizes)
      .declare({.name = "cast-like",
                .title = "Resolve CastLike",
                .description = "Turns a CastLike into a Cast when the target type is known.",
                .appliesTo = {"CastLike"}},
               resolveCastLike);
}

}  // namespace gw
