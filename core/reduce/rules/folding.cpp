#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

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

bool isFoldable(const Rewriter& graph, NodeId id) {
  const BoundOperator op = graph.operatorOf(id);
  // Runtimes spell numbers differently.
  const bool writesText =
      graph.node(id).is("Cast") && graph.facts().of(graph.node(id).output(0)).type == ElementType::String;
  return op.definition && !op.definition->isRuntimeSpecific && !writesText &&
         !op.isA(classes::kControlFlow) && !graph.node(id).is("Dropout");
}

/// Known from the shape rules, so that an oversized result is never computed.
std::optional<std::int64_t> resultBytes(const Rewriter& graph, const Node& node) {
  std::int64_t bytes = 0;
  for (const ValueId output : node.outputs) {
    const std::optional<std::int64_t> size = output ? graph.facts().of(output).byteSize() : 0;
    if (!size) return std::nullopt;
    bytes = checkedAdd(bytes, *size);
  }
  return bytes;
}

std::optional<std::int64_t> growthFromFolding(const Rewriter& graph, const std::vector<NodeId>& group) {
  std::int64_t growth = 0;
  std::set<ValueId> inputs;
  for (const NodeId id : group) {
    inputs.insert(graph.node(id).inputs.begin(), graph.node(id).inputs.end());
    const std::optional<std::int64_t> size = resultBytes(graph, graph.node(id));
    if (!size) return std::nullopt;
    growth = checkedAdd(growth, *size);
  }
  inputs.erase(ValueId());
  for (const ValueId input : inputs) {
    if (graph.isReadOnlyBy(input, group)) growth -= graph.constant(input)->byteSize();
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
  if (!readsOnlyConstants(graph, node) || !isFoldable(graph, id) || isExact(graph, id) != exactOnes)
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
    for (Tensor& tensor : evaluate(graph.call(id))) results.push_back(store(std::move(tensor)));
  } catch (const Error& error) {
    return Outcome::declined(error.what());
  }
  return replaceWithWeights(graph, id, results);
}

/// Folds at the far end of constants that are too large to store, such as the hidden layer of a small network
/// that computes position biases.
class FoldThrough {
 public:
  Outcome operator()(Rewriter& graph, NodeId id) {
    const Node& node = graph.node(id);
    const auto isFixed = [&](ValueId input) {
      return !input || fixed_.contains(input) || graph.constant(input);
    };
    if (node.inputs.empty() || !std::ranges::all_of(node.inputs, isFixed) || !canFold(graph, id))
      return Outcome::noMatch();
    fixed_.insert(node.outputs.begin(), node.outputs.end());
    if (readsOnlyConstants(graph, node) ||
        resultBytes(graph, node).value_or(INT64_MAX) > graph.options().foldLimitBytes)
      return Outcome::noMatch();
    try {
      computed_.clear();
      budget_ = kMostBytes;
      std::vector<StoredTensorPtr> results;
      for (Tensor& tensor : compute(graph, id, kDeepest)) results.push_back(store(std::move(tensor)));
      computed_.clear();
      replaceWithWeights(graph, id, results);
    } catch (const Error& error) {
      return Outcome::declined(error.what());
    }
    graph.removeOrphansOf(id);
    return Outcome::applied();
  }

 private:
  static constexpr std::int64_t kMostBytes = std::int64_t{32} << 20U;
  static constexpr int kDeepest = 64;

  static bool canFold(const Rewriter& graph, NodeId id) {
    const BoundOperator op = graph.operatorOf(id);
    return isFoldable(graph, id) && !op.isA(classes::kRandom) && !op.isA(classes::kQuantization);
  }

  std::vector<Tensor> compute(const Rewriter& graph, NodeId id, int depthLeft) {
    if (!id || !canFold(graph, id)) fail("a step before it cannot be folded");
    const Node& node = graph.node(id);
    budget_ -= std::min(resultBytes(graph, node).value_or(INT64_MAX), kMostBytes + 1);
    if (budget_ < 0 || depthLeft == 0)
      fail("computing it would take more than {} or {} steps", formatBytes(kMostBytes), kDeepest);
    std::vector<const Facts*> inputs;
    inputs.reserve(node.inputs.size());
    for (const ValueId input : node.inputs) {
      if (input && !graph.constant(input) && !computed_.contains(input))
        compute(graph, graph.value(input).producer, depthLeft - 1);
      inputs.push_back(!input ? nullptr
                              : (graph.constant(input) ? &graph.facts().of(input) : &computed_.at(input)));
    }
    std::vector<Tensor> results = evaluate(Call(node, graph.operatorOf(id), inputs));
    for (std::size_t index = 0; index < results.size(); ++index)
      computed_[node.output(index)] = Facts::of(results[index]);
    return results;
  }

  /// The values that depend on no input. That stays true however they come to be computed.
  std::unordered_set<ValueId> fixed_;
  std::map<ValueId, Facts> computed_;
  std::int64_t budget_ = 0;
};

Outcome resolveCastLike(Rewriter& graph, NodeId id) {
  const Node& old = graph.node(id);
  const ElementType type = graph.typeOf(old.input(1));
  if (type == ElementType::Undefined) return Outcome::declined("the type of its second input is not known");
  Replacement replacement(graph, id);
  Node cast = replacement.draft("Cast", {old.input(0)}, old.attributes);
  cast.setAttribute("to", static_cast<std::int64_t>(type));
  return replacement.finish(std::move(cast));
}

}  // namespace

OptimizerSet foldingSet() {
  return OptimizerSet("Constant folding")
      .declare({.name = "constant-nodes",
                .title = "Store Constants",
                .description = "Replaces a Constant node with an initializer of the same name.",
                .appliesTo = {"Constant"},
                .level = Level::Essential,
                .isBookkeeping = true},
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
      .declareFactory(
          {.name = "fold-through",
           .title = "Fold past large steps",
           .description =
               "Computes a small result that follows from constants through steps too large to store.",
           .appliesTo = {"Operator"},
           .altersRounding = true},
          [](const ReduceOptions&) { return FoldThrough(); })
      .declare({.name = "cast-like",
                .title = "Resolve CastLike",
                .description = "Turns a CastLike into a Cast when the target type is known.",
                .appliesTo = {"CastLike"}},
               resolveCastLike);
}

}  // namespace gw
