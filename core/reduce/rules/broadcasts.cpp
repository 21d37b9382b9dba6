#include "core/reduce/replacement.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/reshape_plan.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

/// Whether the value is its node's input with axes of size one in front.
bool hasOnlyLeadingOnes(const Rewriter& graph, ValueId value) {
  const NodeId id = graph.producer(value, classes::kReshaping);
  const Dims* from = id ? graph.shapeOf(graph.node(id).input(0)) : nullptr;
  const Dims* to = graph.shapeOf(value);
  if (!from || !to || from->size() >= to->size()) return false;
  Dims padded = *from;
  padded.insert(padded.begin(), to->size() - from->size(), 1);
  return areSame(&padded, to);
}

/// What an operand only repeats or pads, if the node broadcasts that to the same shape. It may add a weight.
ValueId smallerOperand(Rewriter& graph, const Node& node, ValueId operand) {
  const Dims* result = graph.shapeOf(node.output(0));
  const auto anotherHas = [&](const auto& quality) {
    return std::ranges::any_of(
        node.inputs, [&](ValueId other) { return other != operand && quality(graph.shapeOf(other)); });
  };
  const NodeId producer = graph.value(operand).producer;
  if (hasOnlyLeadingOnes(graph, operand) &&
      anotherHas([&](const Dims* shape) { return shape && shape->size() == result->size(); }))
    return graph.node(producer).input(0);
  if (!anotherHas([&](const Dims* shape) { return areSame(shape, result); })) return {};
  if (graph.producer(operand, "Expand"))
    return fitsInto(graph.shapeOf(graph.node(producer).input(0)), result) ? graph.node(producer).input(0)
                                                                          : ValueId();
  if (!graph.producer(operand, "ConstantOfShape")) return {};
  const auto* filler = graph.node(producer).attribute<StoredTensorPtr>("value");
  return graph.addWeight(node.graph, graph.value(operand).name + "_element",
                         filler ? (*filler)->tensor.reshaped({}) : Tensor::scalar(0.0F));
}

Outcome skipRepetition(Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  // Min and Max broadcast only from opset 8.
  if (graph.opset() < 8 || !graph.shapeOf(node.output(0))) return Outcome::noMatch();
  std::vector<ValueId> inputs = node.inputs;
  for (ValueId& input : inputs) {
    if (const ValueId smaller = input ? smallerOperand(graph, node, input) : ValueId()) {
      input = smaller;
      return rewire(graph, id, std::move(inputs));
    }
  }
  return Outcome::noMatch();
}

/// Whether each element is its own position along that axis of the shape.
bool countsAlong(const Rewriter& graph, ValueId value, const Dims& shape, std::size_t axis) {
  if (const NodeId expand = graph.producer(value, "Expand")) value = graph.node(expand).input(0);
  if (uniformValue(graph, value) == 0) return shape[axis].is(1);
  const Dims* own = graph.shapeOf(value);
  if (!own || own->size() > shape.size() || own->size() < shape.size() - axis) return false;
  Dims line(own->size(), 1);
  line[own->size() - (shape.size() - axis)] = shape[axis];
  if (!areSame(own, &line)) return false;
  while (const NodeId reshape = graph.producer(value, classes::kReshaping))
    value = graph.node(reshape).input(0);
  if (const NodeId range = graph.producer(value, "Range"))
    return graph.call(range).soleElement(0).is(0) && graph.call(range).soleElement(2).is(1);
  std::int64_t next = 0;
  return graph.constant(value) && std::ranges::all_of(toVector<std::int64_t>(*graph.constant(value)),
                                                      [&](std::int64_t index) { return index == next++; });
}

/// As PyTorch exports an assignment to a slice that takes in everything.
Outcome skipWholeScatter(Rewriter& graph, const Match& match) {
  const Dims* shape = graph.shapeOf(match["x"]);
  const Node& indices = graph.node(match.node("indices"));
  const std::string reduction = graph.call(match.root()).text("reduction");
  if (!areSame(shape, graph.shapeOf(match["updates"])) || indices.inputs.size() != shape->size() ||
      (!reduction.empty() && reduction != "none") || axisOf(graph, indices) != std::ssize(*shape))
    return Outcome::noMatch();
  Dims column = *shape;
  column.emplace_back(1);
  for (std::size_t axis = 0; axis < shape->size(); ++axis) {
    const NodeId stacked = graph.producer(indices.inputs[axis], "Unsqueeze");
    if (!stacked || !areSame(graph.shapeOf(indices.inputs[axis]), &column) ||
        !areSame(graph.shapeOf(graph.node(stacked).input(0)), shape) ||
        !countsAlong(graph, graph.node(stacked).input(0), *shape, axis))
      return Outcome::noMatch();
  }
  return bypass(graph, match.root(), match["updates"]);
}

/// The second reshaping alone decides the shape, if it does not read it off the first.
Outcome skipReshapeBeforeCast(Rewriter& graph, const Match& match) {
  const Dims* from = graph.shapeOf(match["x"]);
  const Dims* to = graph.shapeOf(graph.node(match.root()).output(0));
  if (!from || !to || !match.isSelfContained()) return Outcome::noMatch();
  std::optional<ReshapePlan> plan = planConstantReshape(graph, *from, *to, {});
  if (!plan) return Outcome::noMatch();
  Replacement replacement(graph, match.root());
  const ValueId cast = replacement.add("Cast", {match["x"]}, graph.node(match.node("cast")).attributes);
  return replacement.finish(plan->draft(replacement, cast));
}

}  // namespace

OptimizerSet broadcastSet() {
  return OptimizerSet("Broadcasts")
      .declare({.name = "needless-expand",
                .title = "Leave it to broadcasting",
                .description = "Skips an Expand, a ConstantOfShape or leading axes of size one before an "
                               "operator that broadcasts to the same shape.",
                .appliesTo = {"Add", "Sub", "Mul", "Div", "Min", "Max", "Where", "And", "Or", "Equal", "Less",
                              "LessOrEqual", "Greater", "GreaterOrEqual"}},
               skipRepetition)
      .declare({.name = "whole-scatter",
                .title = "Skip a whole ScatterND",
                .description = "Removes a ScatterND that writes every element to its own place.",
                .pattern = "ScatterND(x, indices = Concat(first), updates)"},
               skipWholeScatter)
      .declare({.name = "reshape-cast",
                .title = "Reshape once around a Cast",
                .description = "Replaces the reshapings before and after a Cast with one.",
                .pattern = "Reshaping(cast = Cast(Reshaping(x)))"},
               skipReshapeBeforeCast);
}

}  // namespace gw
