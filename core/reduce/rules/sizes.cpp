#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/reshape_plan.h"
#include "core/reduce/rules/standard_sets.h"

namespace gw {
namespace {

/// The contents of a computed list of sizes, if each is known as a number or an expression.
const Dims* knownSizes(const Rewriter& graph, ValueId id) {
  const std::optional<Dims>& elements = graph.facts().of(id).elements;
  return elements && std::ranges::all_of(*elements, &Dim::isKnown) ? &*elements : nullptr;
}

Outcome foldKnownSizes(Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  const std::optional<Tensor>& known = graph.facts().of(node.output(0)).constant;
  // Whatever follows from stored constants alone is left to constant folding and its limit.
  const auto isComputed = [&](ValueId input) { return input && !graph.facts().of(input).constant; };
  if (!known || node.outputs.size() != 1 || std::ranges::none_of(node.inputs, isComputed))
    return Outcome::noMatch();
  graph.remove(id);
  graph.setWeight(node.output(0), store(*known));
  graph.removeOrphansOf(id);
  return Outcome::applied();
}

/// Also true if finding out would take long.
bool mayDependOn(const Rewriter& graph, ValueId value, NodeId ancestor) {
  constexpr std::size_t kMostVisits = 2000;
  std::unordered_set<NodeId> seen;
  for (std::vector<ValueId> pending{value}; !pending.empty();) {
    const NodeId producer = graph.value(pending.back()).producer;
    pending.pop_back();
    if (producer == ancestor || seen.size() > kMostVisits) return true;
    if (producer && seen.insert(producer).second)
      std::ranges::copy(dependencies(graph.model(), graph.node(producer)), std::back_inserter(pending));
  }
  return false;
}

class EqualSizes {
 public:
  Outcome operator()(Rewriter& graph, NodeId id) {
    const Node& node = graph.node(id);
    const ValueId result = node.output(0);
    const Dims* sizes = knownSizes(graph, result);
    if (!sizes || node.outputs.size() != 1) return Outcome::noMatch();
    const Facts& facts = graph.facts().of(result);
    ValueId& first = first_[fmt::format("{} {} {}", node.graph.index, facts.tensorType().toString(),
                                        join(*sizes, " ", [](const Dim& size) { return size.toString(); }))];
    if (first == result) return Outcome::noMatch();
    if (!first || !graph.value(first).producer || graph.facts().of(first) != facts ||
        mayDependOn(graph, first, id)) {
      first = result;
      return Outcome::noMatch();
    }
    graph.creditTo(graph.value(first).producer);
    return bypass(graph, id, first);
  }

 private:
  std::unordered_map<std::string, ValueId> first_;
};

std::optional<Ints> positionsOf(const Dims& wanted, const Dims& list) {
  Ints positions;
  for (const Dim& size : wanted) {
    const auto found = std::ranges::find(list, size);
    if (found == list.end()) return std::nullopt;
    positions.push_back(found - list.begin());
  }
  return positions;
}

/// The lists of sizes that a node's result is computed from, nearest first.
std::vector<ValueId> sizeListsBefore(const Rewriter& graph, NodeId id) {
  constexpr std::size_t kMostLists = 24;
  std::vector<ValueId> lists{graph.node(id).output(0)};
  for (std::size_t next = 0; next < std::min(lists.size(), kMostLists); ++next) {
    const NodeId producer = graph.value(lists[next]).producer;
    if (!producer) continue;
    for (const ValueId input : graph.node(producer).inputs) {
      if (holdsSizes(graph, input) && std::ranges::count(lists, input) == 0) lists.push_back(input);
    }
  }
  lists.erase(lists.begin());
  return lists;
}

Outcome pickSizes(Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  const Dims* sizes = knownSizes(graph, node.output(0));
  if (!sizes || node.outputs.size() != 1 || graph.rankOf(node.output(0)) > 1) return Outcome::noMatch();
  for (const ValueId list : sizeListsBefore(graph, id)) {
    if (std::ranges::count(node.inputs, list) > 0 || graph.rankOf(list) != 1 ||
        graph.typeOf(list) != graph.typeOf(node.output(0)))
      continue;
    const std::optional<Ints> positions = positionsOf(*sizes, *graph.facts().of(list).elements);
    if (!positions) continue;
    Replacement replacement(graph, id);
    const Tensor indices = Tensor::of(*toNumbers(*graph.shapeOf(node.output(0))), *positions);
    return replacement.finish(replacement.draft("Gather", {list, replacement.constant("indices", indices)}));
  }
  return Outcome::noMatch();
}

Outcome fixReshapeTarget(Rewriter& graph, const Match& match) {
  if (graph.facts().of(match["target"]).constant) return Outcome::noMatch();
  const Dims* from = graph.shapeOf(match["x"]);
  const Dims* to = graph.shapeOf(match["y"]);
  if (!from || !to) return Outcome::declined("the shape of its input or result is not known");
  const std::optional<ReshapePlan> plan = planConstantReshape(graph, *from, *to, match.root());
  if (!plan) return Outcome::declined("no constant target gives " + formatDims(*to) + " for every input");
  Replacement replacement(graph, match.root());
  return replacement.finish(plan->draft(replacement, match["x"]));
}

Outcome fixExpandTarget(Rewriter& graph, const Match& match) {
  const Dims* from = graph.shapeOf(match["x"]);
  const Dims* target = knownSizes(graph, match["target"]);
  if (!from || !target) return Outcome::noMatch();
  Ints numbers;
  for (std::int64_t axis = 0; axis < std::ssize(*target); ++axis) {
    const Dim& size = (*target)[axis];
    const std::int64_t own = axis + std::ssize(*from) - std::ssize(*target);
    if (!size.number() && (own < 0 || !(*from)[own].equals(size))) return Outcome::noMatch();
    numbers.push_back(size.number().value_or(1));
  }
  Replacement replacement(graph, match.root());
  return replacement.finish(
      replacement.draft("Expand", {match["x"], replacement.integers("shape", numbers)}));
}

}  // namespace

OptimizerSet sizeSet() {
  return OptimizerSet("Shapes")
      .declare(
          {.name = "fold-sizes",
           .title = "Fold known sizes",
           .description = "Replaces shape arithmetic with its result where that is the same for every input.",
           .appliesTo = {"ShapeQuery", "DataMovement", "Elementwise", "ReduceProd"}},
          foldKnownSizes)
      .declareFactory({.name = "equal-sizes",
                       .title = "Merge equal sizes",
                       .description = "Keeps one of two shape computations that give the same expression.",
                       .appliesTo = {"ShapeQuery", "DataMovement", "Elementwise", "ReduceProd"}},
                      [](const ReduceOptions&) { return EqualSizes(); })
      .declare(
          {.name = "pick-sizes",
           .title = "Pick sizes at once",
           .description = "Replaces several steps that only pick sizes from one shape with a single Gather.",
           .appliesTo = {"DataMovement"}},
          pickSizes)
      .declare(
          {.name = "reshape-target",
           .title = "Constant Reshape targets",
           .description =
               "Replaces a computed Reshape target with a constant that uses 0 and -1 for dynamic sizes.",
           .pattern = "y = Reshape(x, target)"},
          fixReshapeTarget)
      .declare({.name = "expand-target",
                .title = "Constant Expand targets",
                .description = "Replaces a computed Expand target with a constant when the input has its "
                               "dynamic sizes already.",
                .pattern = "Expand(x, target)"},
               fixExpandTarget);
}

}  // namespace gw
