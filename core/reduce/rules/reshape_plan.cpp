#include "core/reduce/rules/reshape_plan.h"

#include <algorithm>

#include "core/ops/parameters.h"

namespace gw {
namespace {

constexpr std::int64_t kAllowZeroSince = 14;

/// The axes of size one that `longer` has beyond `shorter`, if that is all the difference.
std::optional<Ints> extraAxes(const Dims& shorter, const Dims& longer) {
  Ints extra;
  std::size_t matched = 0;
  for (std::int64_t axis = 0; axis < std::ssize(longer); ++axis) {
    if (matched < shorter.size() && shorter[matched].equals(longer[axis])) {
      ++matched;
    } else if (longer[axis].is(1)) {
      extra.push_back(axis);
    } else {
      return std::nullopt;
    }
  }
  if (matched < shorter.size() || extra.empty()) return std::nullopt;
  return extra;
}

std::optional<Dims> targetOf(const Rewriter& graph, NodeId id) {
  return id && graph.node(id).is("Reshape") ? graph.call(id).elements(1) : std::nullopt;
}

std::optional<ReshapePlan> planWithTargetOf(const Rewriter& graph, const Dims& from, NodeId original) {
  const std::optional<Dims> target = targetOf(graph, original);
  if (!target) return std::nullopt;
  ReshapePlan plan{.opType = "Reshape",
                   .target = graph.node(original).input(1),
                   .allowsZero = graph.call(original).flag("allowzero")};
  if (plan.allowsZero) return plan;
  // A 0 copies a size from the node's own input, which is about to change.
  const auto isPlain = [](const Dim& size) { return size.is(-1) || (size.isAtLeast(0) && !size.is(0)); };
  if (!std::ranges::all_of(*target, isPlain)) return std::nullopt;
  // Beside a -1 no size can turn out to be zero.
  if (std::ranges::count(*target, Dim(-1)) > 0) return plan;
  for (std::size_t axis = 0; axis < target->size(); ++axis) {
    const Dim& size = (*target)[axis];
    if (!size.isAtLeast(1) && (axis >= from.size() || !from[axis].equals(size))) plan.allowsZero = true;
  }
  if (plan.allowsZero && graph.opset() < kAllowZeroSince) return std::nullopt;
  return plan;
}

}  // namespace

Node ReshapePlan::draft(Replacement& replacement, ValueId input) const {
  Node node = replacement.draft(opType, {input});
  if (opType != "Reshape") {
    replacement.setList(node, kSqueezeAxes, numbers);
    return node;
  }
  node.inputs.push_back(target ? target : replacement.integers("shape", numbers));
  if (allowsZero) node.setAttribute("allowzero", std::int64_t{1});
  return node;
}

std::optional<ReshapePlan> planConstantReshape(const Rewriter& graph, const Dims& from, const Dims& to,
                                               NodeId original) {
  ReshapePlan plan{.opType = "Reshape"};
  bool copiesWhatMayBeZero = false;
  std::optional<std::size_t> inferred;
  for (std::size_t axis = 0; axis < to.size(); ++axis) {
    const Dim& size = to[axis];
    if (size.number().value_or(0) > 0) {
      plan.numbers.push_back(*size.number());
    } else if (axis < from.size() && from[axis].equals(size)) {
      plan.numbers.push_back(0);
      copiesWhatMayBeZero = copiesWhatMayBeZero || !size.isAtLeast(1);
    } else if (!inferred) {
      plan.numbers.push_back(-1);
      inferred = axis;
    } else {
      return std::nullopt;
    }
  }
  if (!inferred || !copiesWhatMayBeZero) return plan;
  // A -1 beside a zero has no answer, which matters unless the original had a -1 beside the same sizes.
  const std::optional<Dims> target = targetOf(graph, original);
  if (target && target->size() == to.size() && (*target)[*inferred].is(-1)) return plan;
  return std::nullopt;
}

std::optional<ReshapePlan> planReshape(const Rewriter& graph, const Dims& from, const Dims& to,
                                       NodeId original) {
  if (std::optional<Ints> axes = extraAxes(from, to)) return ReshapePlan{"Unsqueeze", std::move(*axes)};
  if (std::optional<Ints> axes = extraAxes(to, from)) return ReshapePlan{"Squeeze", std::move(*axes)};
  if (std::optional<ReshapePlan> plan = planConstantReshape(graph, from, to, original)) return plan;
  return planWithTargetOf(graph, from, original);
}

}  // namespace gw
