#include <algorithm>
#include <numeric>

#include "core/ops/parameters.h"
#include "core/reduce/rules/axis_order.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/reshape_plan.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/reduce/rules/transpose_region.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

Outcome mergeTransposes(Rewriter& graph, const Match& match) {
  const Node& inner = graph.node(match.node("inner"));
  const Node& outer = graph.node(match.root());
  std::optional<std::int64_t> rank = graph.rankOf(match["x"]);
  for (const Node* transpose : {&inner, &outer}) {
    if (const auto* given = transpose->attribute<Ints>("perm")) rank = std::ssize(*given);
  }
  if (!rank) return Outcome::declined("the rank of its input is not known");
  const Ints order = permuted(*permutationOf(inner, rank), *permutationOf(outer, rank));
  if (std::ranges::is_sorted(order)) return bypass(graph, match.root(), match["x"]);
  Replacement replacement(graph, match.root());
  return replacement.finish(replacement.draft("Transpose", {match["x"]}, {{"perm", order}}));
}

/// Follows the axes of a tensor through a Squeeze or Unsqueeze; new axes are -1.
bool followAxes(const Rewriter& graph, NodeId id, Ints& axes) {
  const std::optional<Ints> given = graph.call(id).integers(kSqueezeAxes);
  if (!given || given->empty()) return false;
  const bool inserts = graph.node(id).is("Unsqueeze");
  Ints changed = normalizeAxes(*given, std::ssize(axes) + (inserts ? std::ssize(*given) : 0));
  std::ranges::sort(changed);
  for (std::int64_t index = 0; index < std::ssize(changed); ++index) {
    if (inserts) {
      axes.insert(axes.begin() + changed[index], -1);
    } else {
      axes.erase(axes.begin() + changed[index] - index);
    }
  }
  return true;
}

/// Needs only the rank, so it also works where sizes are unknown.
Outcome mergeSqueezes(Rewriter& graph, const Match& match) {
  const std::optional<std::int64_t> rank = graph.rankOf(match["x"]);
  if (!rank) return Outcome::declined("the rank of its input is not known");
  Ints axes(*rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (!followAxes(graph, match.node("inner"), axes) || !followAxes(graph, match.root(), axes))
    return Outcome::noMatch();
  ReshapePlan inserting{"Unsqueeze"};
  ReshapePlan dropping{"Squeeze"};
  for (std::int64_t axis = 0; axis < std::max(*rank, std::ssize(axes)); ++axis) {
    if (axis < std::ssize(axes) && axes[axis] < 0) inserting.numbers.push_back(axis);
    if (axis < *rank && std::ranges::count(axes, axis) == 0) dropping.numbers.push_back(axis);
  }
  if (inserting.numbers.empty() && dropping.numbers.empty()) return bypass(graph, match.root(), match["x"]);
  if (!inserting.numbers.empty() && !dropping.numbers.empty()) return Outcome::noMatch();
  Replacement replacement(graph, match.root());
  return replacement.finish((dropping.numbers.empty() ? inserting : dropping).draft(replacement, match["x"]));
}

bool hasSelfContainedTarget(const Rewriter& graph, const Node& node) {
  if (!node.is("Reshape")) return false;
  const Tensor* target = graph.constant(node.input(1));
  return graph.attributesOf(node).flag("allowzero") ||
         (target && std::ranges::count(toVector<std::int64_t>(*target), 0) == 0);
}

Outcome mergeReshapes(Rewriter& graph, const Match& match) {
  const Node& outer = graph.node(match.root());
  if (outer.is("Identity") || graph.node(match.node("inner")).is("Identity")) return Outcome::noMatch();
  const Dims* from = graph.shapeOf(match["x"]);
  const Dims* to = graph.shapeOf(outer.output(0));
  if (areSame(from, to)) return bypass(graph, match.root(), match["x"]);
  if (hasSelfContainedTarget(graph, outer)) return rewire(graph, match.root(), {match["x"], outer.input(1)});
  const std::optional<ReshapePlan> plan =
      from && to ? planReshape(graph, *from, *to, match.root()) : std::nullopt;
  if (!plan) return Outcome::declined("no single Reshape gives its result for every input");
  Replacement replacement(graph, match.root());
  return replacement.finish(plan->draft(replacement, match["x"]));
}

/// At most a Reshape, a Transpose and a Reshape.
struct Route {
  std::optional<ReshapePlan> before;
  Ints permutation;
  std::optional<ReshapePlan> after;

  int length() const { return (before ? 1 : 0) + (permutation.empty() ? 0 : 1) + (after ? 1 : 0); }
};

/// Axes of size one can go anywhere, and in the right place they save a Reshape.
Ints withOnesAsIn(const Dims& wanted, const Dims& shape, const Ints& permutation) {
  const auto isOne = [&](std::int64_t axis) { return shape[axis].is(1); };
  if (wanted.size() != shape.size() ||
      std::ranges::count(wanted, Dim(1)) != std::ranges::count(shape, Dim(1)))
    return permutation;
  Ints grouped = permutation;
  auto other = std::ranges::stable_partition(grouped, isOne).begin();
  auto one = grouped.begin();
  Ints placed;
  for (const Dim& size : wanted) placed.push_back(size.is(1) ? *one++ : *other++);
  return placed;
}

std::optional<Route> routeVia(const Rewriter& graph, const Dims& from, const AxisOrder::Move& move,
                              NodeId last) {
  const Dims& to = *graph.shapeOf(graph.node(last).output(0));
  Route route{.permutation = withOnesAsIn(to, move.from, move.permutation)};
  if (!areSame(&from, &move.from)) {
    route.before = planReshape(graph, from, move.from);
    if (!route.before) return std::nullopt;
  }
  if (const Dims moved = permuted(move.from, route.permutation); !areSame(&moved, &to)) {
    route.after = planReshape(graph, moved, to, last);
    if (!route.after) return std::nullopt;
  }
  return route;
}

std::optional<Route> shortestRoute(const Rewriter& graph, const Dims& from, const AxisOrder& order,
                                   NodeId last) {
  const Dims& to = *graph.shapeOf(graph.node(last).output(0));
  if (order.keepsElementOrder()) {
    if (areSame(&from, &to)) return Route();
    const std::optional<ReshapePlan> plan = planReshape(graph, from, to, last);
    return plan ? std::optional(Route{.after = plan}) : std::nullopt;
  }
  std::optional<Route> best;
  for (const std::optional<AxisOrder::Move>& move :
       {order.startingAt(from), order.endingAt(to), std::optional(order.simplest())}) {
    std::optional<Route> route =
        move && !move->from.empty() ? routeVia(graph, from, *move, last) : std::nullopt;
    if (route && (!best || route->length() < best->length())) best = std::move(route);
  }
  return best;
}

Outcome take(Rewriter& graph, const Route& route, ValueId value, NodeId last) {
  if (route.length() == 0) return bypass(graph, last, value);
  Replacement replacement(graph, last);
  if (route.before) value = replacement.add(route.before->draft(replacement, value));
  if (!route.permutation.empty()) {
    Node transpose = replacement.draft("Transpose", {value}, {{"perm", route.permutation}});
    if (!route.after) return replacement.finish(std::move(transpose));
    value = replacement.add(std::move(transpose));
  }
  return replacement.finish(route.after->draft(replacement, value));
}

bool isFullyKnown(const Dims* shape) {
  return shape && std::ranges::all_of(*shape, [](const Dim& size) { return size.isKnown() && !size.is(0); });
}

Outcome shortenLayoutChain(Rewriter& graph, NodeId last) {
  constexpr int kLongestChain = 7;
  if (!isFullyKnown(graph.shapeOf(graph.node(last).output(0)))) return Outcome::noMatch();
  std::vector<AxisOrder::Move> moves;
  NodeId first = last;
  for (int length = 1; length <= kLongestChain; ++length) {
    const Node& node = graph.node(first);
    const Dims* from = graph.shapeOf(node.input(0));
    if (node.is("Identity") || !isFullyKnown(from)) break;
    if (node.is("Transpose")) moves.insert(moves.begin(), {*from, *permutationOf(node, std::ssize(*from))});
    if (!moves.empty()) {
      AxisOrder order(moves.front().from);
      if (!std::ranges::all_of(moves, [&](const AxisOrder::Move& move) { return order.follow(move); })) break;
      // With a single Transpose that stays, two nodes only ever become one around axes of size one.
      const bool mayGain = length > 2 || order.keepsElementOrder() ||
                           (length == 2 && from->size() == graph.shapeOf(graph.node(last).output(0))->size());
      const std::optional<Route> route = mayGain ? shortestRoute(graph, *from, order, last) : std::nullopt;
      const bool copiesLess = route && (route->permutation.empty() || moves.size() > 1);
      if (route && route->length() < length + (copiesLess ? 1 : 0))
        return take(graph, *route, node.input(0), last);
    }
    if (graph.soleReader(node.input(0)) != first) break;
    first = nodeBefore(graph, first, classes::kDataMovement);
    if (!first || !(graph.node(first).is("Transpose") || graph.operatorOf(first).isA(classes::kReshaping)))
      break;
  }
  return Outcome::noMatch();
}

}  // namespace

OptimizerSet layoutSet() {
  return OptimizerSet("Layout")
      .declare(
          {.name = "transpose-chain",
           .title = "Merge Transposes",
           .description = "Replaces a Transpose of a Transpose with one that has the combined permutation.",
           .pattern = "Transpose(inner = Transpose(x))"},
          mergeTransposes)
      .declare({.name = "squeeze-chain",
                .title = "Merge Squeezes",
                .description =
                    "Replaces two Squeezes or Unsqueezes in a row with one, or with none if they cancel.",
                .pattern = "Squeeze(inner = (Squeeze(x) | Unsqueeze(x))) | Unsqueeze(inner = (Squeeze(x) | "
                           "Unsqueeze(x)))"},
               mergeSqueezes)
      .declare({.name = "reshape-chain",
                .title = "Merge Reshapes",
                .description =
                    "Replaces any two of Reshape, Flatten, Squeeze and Unsqueeze in a row with one node.",
                .pattern = "Reshaping(inner = Reshaping(x))"},
               mergeReshapes)
      .declare(
          {.name = "layout-chain",
           .title = "Shorten layout chains",
           .description =
               "Replaces a run of Reshapes and Transposes with a shorter one that moves the elements alike.",
           .appliesTo = {"Reshaping", "Transpose"}},
          shortenLayoutChain)
      .declare({.name = "sink-transposes",
                .title = "Sink Transposes",
                .description = "Runs elementwise nodes, Concat, Split and Pad in the other layout when the "
                               "Transposes around them then cancel.",
                .appliesTo = {"Transpose"}},
               sinkTransposes);
}

}  // namespace gw
