#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/standard_sets.h"

namespace gw {
namespace {

bool isOnLastAxis(const Rewriter& graph, const Node& node) {
  const std::optional<std::int64_t> rank = graph.rankOf(node.input(0));
  return rank && axisOf(graph, node) == *rank - 1;
}

/// Whether the second half of each row repeats the first.
bool hasEqualHalves(const Rewriter& graph, ValueId value, const Dim& width) {
  const Dims* shape = graph.shapeOf(value);
  if (!shape || shape->empty() || !shape->back().equals(width)) return false;
  if (const Tensor* table = graph.constant(value); table && isFloating(table->type())) {
    const auto half = static_cast<std::size_t>(*width.number() * bitsOf(table->type()) / 16);
    for (std::string_view rows = table->bytes(); !rows.empty(); rows.remove_prefix(2 * half)) {
      if (rows.substr(0, half) != rows.substr(half, half)) return false;
    }
    return true;
  }
  const NodeId id = graph.producer(value, classes::kOperator);
  if (!id) return false;
  const Node& node = graph.node(id);
  if (node.is("Concat"))
    return node.inputs.size() == 2 && node.input(0) == node.input(1) && isOnLastAxis(graph, node);
  const std::optional<ConstantStep> step = constantStepOf(graph, id);
  if (step) return step->constant->count() == 1 && hasEqualHalves(graph, step->operand, width);
  const Dims* source = graph.shapeOf(node.input(0));
  const bool keepsRows = node.is("Cos") || node.is("Sin") || node.is("Cast") || node.is("Expand") ||
                         graph.isValid(id, classes::kReshaping) ||
                         (node.is("Gather") && !isOnLastAxis(graph, node)) ||
                         (node.is("Slice") && source && !source->empty() &&
                          sliceRangesOf(graph.call(id), *source).back().step == 1);
  return keepsRows && hasEqualHalves(graph, node.input(0), width);
}

/// Whether it has a row for each position, which all heads share.
bool isTableFor(const Rewriter& graph, ValueId table, const Dims& x) {
  const Dims shared{x[0], 1, x[2], x[3]};
  const Dims* shape = graph.shapeOf(table);
  return fitsInto(shape, &shared) && shape->size() >= 2 && (*shape)[shape->size() - 2].equals(x[2]) &&
         hasEqualHalves(graph, table, x[3]);
}

/// As batch × sequence × half the width, since ONNX Runtime does not broadcast it.
ValueId halfTable(const Rewriter& graph, Replacement& replacement, ValueId table, ValueId x) {
  const Dims shape = *graph.shapeOf(table);
  const auto list = [&](const char* role, const Ints& numbers) {
    return replacement.integers(role, numbers);
  };
  ValueId half = replacement.add(
      "Slice", {table, list("starts", {0}), list("ends", {*shape.back().number() / 2}), list("axes", {-1})});
  if (shape.size() == 4) half = replacement.add("Squeeze", {half, list("axes", {1})});
  const ValueId batch = replacement.add("Shape", {x}, {{"end", std::int64_t{1}}});
  return replacement.add("Expand", {half, replacement.add("Concat", {batch, list("rest", {1, 1})},
                                                          {{"axis", std::int64_t{0}}})});
}

Outcome fuseRotary(Rewriter& graph, const Match& match) {
  const ValueId x = match["x"];
  const Dims* shape = graph.shapeOf(x);
  const Node& turned = graph.node(match.node("turned"));
  const NodeId split = graph.producer(match["first"], "Split");
  if (!shape || shape->size() != 4 || shape->back().number().value_or(0) < 2 || !split ||
      graph.node(split).input(0) != x ||
      graph.node(split).outputs != std::vector{match["first"], match["second"]} ||
      turned.inputs.size() != 2 || !isOnLastAxis(graph, graph.node(split)) || !isOnLastAxis(graph, turned) ||
      !areSame(graph.shapeOf(match["first"]), graph.shapeOf(match["second"])))
    return Outcome::noMatch();
  if (!isTableFor(graph, match["cosines"], *shape) || !isTableFor(graph, match["sines"], *shape))
    return Outcome::declined("its tables may differ between heads, or between the two numbers of a pair");
  if (graph.typeOf(x) != ElementType::Float32 && graph.typeOf(x) != ElementType::Float16)
    return Outcome::noMatch();
  if (!match.isSelfContained()) return Outcome::declined("a step of its formula is also used elsewhere");
  if (auto waiting = waitForOpset(graph, "RotaryEmbedding")) return *waiting;
  Replacement replacement(graph, match.root());
  return replacement.finish(
      replacement.draft("RotaryEmbedding", {x, halfTable(graph, replacement, match["cosines"], x),
                                            halfTable(graph, replacement, match["sines"], x)}));
}

}  // namespace

OptimizerSet rotarySet() {
  return OptimizerSet("Positions")
      .declare({.name = "rotary",
                .title = "Fuse RotaryEmbedding",
                .description = "Replaces the rotation of a tensor's halves by cosines and sines with "
                               "RotaryEmbedding, from opset 23.",
                .pattern = "Add(Mul(x, cosines), Mul(turned = Concat(Neg(second), first), sines))",
                .altersRounding = true},
               fuseRotary);
}

}  // namespace gw
