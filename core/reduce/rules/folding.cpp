#include <algorithm>
#include <set>

#include "core/base/checked_math.h"
#include "core/base/text.h"
#include "core/ops/execution.h"
#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/operands.h"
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

/// Those that only take a weight apart go together, so that a weight cut into pieces counts as replaced.
std::vector<NodeId> foldedWith(const Rewriter& graph, NodeId id) {
  if (!graph.operatorOf(id).isA(classes::kIndexing)) return {id};
  std::vector<NodeId> group = siblingsOf(graph, id);
  std::erase_if(group, [&](NodeId other) { return !readsOnlyConstants(graph, graph.node(other)); });
  return group.empty() ? std::vector{id} : group;
}

/// Known from the shape rules, so that an oversized result is never computed.
std::optional<std::int64_t> growthFromFolding(const Rewriter& graph, const std::vector<NodeId>& group) {
  std::int64_t growth = 0;
  std::set<ValueId> inputs;
  for (const NodeId id : group) {
    inputs.insert(graph.node(id).inputs.begin(), graph.node(id).inputs.end());
    for (const ValueId output : graph.node(id).outputs) {
      const std::optional<std::int64_t> size = output ? graph.facts().of(output).byteSize() : 0;
      if (!size) return std::nullopt;
      growth = checkedAdd(growth, *size);
    }
  }
  inputs.erase(ValueId());
  for (const ValueId input : inputs) {
    const Value& value = graph.value(input);
    const auto isInGroup = [&](Use use) { return std::ranges::count(group, use.node) > 0; };
    if (value.outputOf.empty() && !value.pinned && std::ranges::all_of(value.uses, isInGroup))
      growth -= graph.constant(input)->byteSize();
  }
  return growth;
}

/// Whether every runtime gets the same bits, as it does when no float is computed.
bool isExact(const Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  const BoundOperator op = graph.operatorOf(id);
  const auto isFloat = [&](ValueId value) { return isFloating(graph.typeOf(value)); };
  return (op.isA(classes::kDataMovement) && !node.findAttribute("reduction")) || op.isA(classes::kLogic) ||
         op.isA(classes::kConversion) || node.is("ConstantOfShape") ||
         std::ranges::none_of(node.outputs, isFloat);
}

Outcome foldConstants(Rewriter& graph, NodeId id, bool exactOnes) {
  const Node& node = graph.node(id);
  const BoundOperator op = graph.operatorOf(id);
  if (!op.definition || op.isA(classes::kControlFlow) || node.is("Dropout") ||
      !readsOnlyConstants(graph, node) || isExact(graph, id) != exactOnes)
    return Outcome::noMatch();
  if (op.isA(classes::kRandom)) return Outcome::declined("its result is random");
  if (op.isA(classes::kQuantization)) return Outcome::declined("quantized weights are kept quantized");
  const std::int64_t limit = graph.options().foldLimitBytes;
  const std::optional<std::int64_t> growth = growthFromFolding(graph, {id});
  if (!growth) return Outcome::declined("the size of its result is not known in advance");
  if (*growth > limit && growthFromFolding(graph, foldedWith(graph, id)).value_or(*growth) > limit) {
    return Outcome::declined(fmt::format("its result would add {} to the file, and the limit is {}",
                                         formatBytes(*growth), formatBytes(limit)));
  }
  std::vector<StoredTensorPtr> results;
  try {
    for (Tensor& tensor : evaluate(*op.definition, graph.call(id)))
      results.push_back(store(std::move(tensor)));
  } catch (const Error& error) {
    return Outcome::declined(error.what());
  }
  return replaceWithWeights(graph, id, results);
}

Outcome resolveCastLike(Rewriter& graph, NodeId id) {
  const Node& old = graph.node(id);
  const ElementType type = graph.typeOf(old.input(1));
  if (type == ElementType::Undefined) return Outcome::declined("the type of its second input is not known");
  Replacement replacement(graph, id);
  Node cast = replacement.draft("Cast", {old.input(0)}, old.attributes);
  setAttribute(cast, "to", static_cast<std::int64_t>(type));
  return replacement.finish(std::move(cast));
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
      .declare({.name = "fold-constants",
                .title = "Fold constants",
                .description = "Computes a node whose inputs are all constant and whose result is exact, "
                               "unless that would grow the file past the limit.",
                .appliesTo = {"Operator"}},
               [](Rewriter& graph, NodeId id) { return foldConstants(graph, id, true); })
      .declare({.name = "fold-floats",
                .title = "Fold float arithmetic",
                .description =
                    "Computes float arithmetic on constants, unless that would grow the file past the limit.",
                .appliesTo = {"Operator"},
                .altersRounding = true},
               [](Rewriter& graph, NodeId id) { return foldConstants(graph, id, false); })
      .declare({.name = "cast-like",
                .title = "Resolve CastLike",
                .description = "Turns a CastLike into a Cast when the target type is known.",
                .appliesTo = {"CastLike"}},
               resolveCastLike);
}

}  // namespace gw
