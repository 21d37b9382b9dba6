#include <algorithm>

#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/operands.h"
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

bool padsNothing(const Call& pad) {
  const std::optional<Ints> amounts = pad.integers(kPads);
  return amounts && std::ranges::all_of(*amounts, [](std::int64_t amount) { return amount == 0; });
}

/// Where sizes are unknown, they stand in as names, so that "from 0 to the end" can still be recognised.
bool slicesNothing(const Call& slice) {
  if (!slice.shape(0)) return false;
  Dims shape = *slice.shape(0);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!shape[axis].isKnown()) shape[axis] = Dim::named(fmt::format("?{}", axis));
  }
  return std::ranges::equal(sliceRangesOf(slice, shape), shape, [](const SliceRange& range, const Dim& size) {
    return range.step == 1 && range.start.is(0) && range.count.equals(size);
  });
}

bool changesNothing(const Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  const ValueId input = node.input(0);
  if (node.is("Cast") || node.is("CastLike"))
    return graph.typeOf(input) != ElementType::Undefined &&
           graph.typeOf(input) == graph.typeOf(node.output(0));
  if (node.is("Transpose")) {
    const std::optional<Ints> order = permutationOf(node, graph.rankOf(input));
    return order && std::ranges::is_sorted(*order);
  }
  if (node.is("Pad")) return padsNothing(graph.call(id));
  if (node.is("Slice")) return graph.shapeOf(node.output(0)) && slicesNothing(graph.call(id));
  if (node.is("Split")) return node.outputs.size() == 1;
  if (node.is("Concat") || graph.operatorOf(id).isA(classes::kArithmetic)) return node.inputs.size() == 1;
  return areSame(graph.shapeOf(input), graph.shapeOf(node.output(0)));
}

Outcome removeNoOp(Rewriter& graph, NodeId id) {
  return changesNothing(graph, id) ? bypass(graph, id, graph.node(id).input(0)) : Outcome::noMatch();
}

/// Bypasses a node whose constant `c` is `neutral` everywhere.
Outcome removeIfNeutral(Rewriter& graph, const Match& match, double neutral) {
  if (uniformValue(graph, match["c"]) != neutral) return Outcome::noMatch();
  if (!fitsInto(graph.shapeOf(match["c"]), graph.shapeOf(match["x"])))
    return Outcome::declined("its constant may broadcast the other input to a larger shape");
  return bypass(graph, match.root(), match["x"]);
}

Outcome removeNeutralElement(Rewriter& graph, const Match& match) {
  const Node& node = graph.node(match.root());
  const bool adds = node.is("Add") || node.is("Sub");
  if (adds && isFloating(match.constant("c").type())) return Outcome::noMatch();
  return removeIfNeutral(graph, match, adds || node.is("Or") || node.is("Xor") ? 0 : 1);
}

Outcome removeAddedZero(Rewriter& graph, const Match& match) {
  return isFloating(match.constant("c").type()) ? removeIfNeutral(graph, match, 0) : Outcome::noMatch();
}

Outcome resolveWhere(Rewriter& graph, const Match& match) {
  const std::optional<double> condition = uniformValue(graph, match["c"]);
  if (!condition) return Outcome::noMatch();
  const ValueId chosen = match[*condition != 0 ? "a" : "b"];
  const auto fits = [&](ValueId input) {
    return input == chosen || fitsInto(graph.shapeOf(input), graph.shapeOf(chosen));
  };
  if (!std::ranges::all_of(graph.node(match.root()).inputs, fits))
    return Outcome::declined("its other inputs may broadcast the chosen one to a larger shape");
  return bypass(graph, match.root(), chosen);
}

bool isAllZero(const Rewriter& graph, ValueId id) {
  constexpr int kMostSteps = 4;
  for (int step = 0; step < kMostSteps && graph.value(id).producer; ++step) {
    const Node& node = graph.node(graph.value(id).producer);
    if (!graph.isValid(graph.value(id).producer, classes::kOperator) || node.is("Constant")) break;
    if (node.is("ConstantOfShape")) {
      const auto* filler = node.attribute<StoredTensorPtr>("value");
      return !filler || toScalar((*filler)->tensor) == 0;
    }
    if (!node.is("Slice") && !node.is("Split") && !node.is("Expand") && !node.is("Tile") &&
        !graph.producer(id, classes::kReshaping))
      break;
    id = node.input(0);
  }
  return uniformValue(graph, id) == 0;
}

Outcome omitZeroState(Rewriter& graph, NodeId id) {
  constexpr std::size_t kFirstState = 5;
  std::vector<ValueId> inputs = graph.node(id).inputs;
  for (std::size_t index = kFirstState; index < std::min(inputs.size(), kFirstState + 2); ++index) {
    if (inputs[index] && isAllZero(graph, inputs[index])) inputs[index] = {};
  }
  if (inputs == graph.node(id).inputs) return Outcome::noMatch();
  while (!inputs.back()) inputs.pop_back();
  return rewire(graph, id, std::move(inputs));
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
                .title = "Remove Dropout",
                .description = "Removes a Dropout that is not in training mode and whose mask nothing reads.",
                .appliesTo = {"Dropout"},
                .level = Level::Essential},
               removeDropout)
      .declare(
          {.name = "no-ops",
           .title = "Remove no-ops",
           .description =
               "Removes a Cast, Pad, Reshape, Slice, Transpose or the like that provably returns its input.",
           .appliesTo = {"Cast", "CastLike", "Concat", "Expand", "Flatten", "Max", "Mean", "Min", "Pad",
                         "Reshape", "Slice", "Split", "Squeeze", "Sum", "Tile", "Transpose"}},
          removeNoOp)
      .declare({.name = "neutral-elements",
                .title = "Remove neutral elements",
                .description = "Removes a factor, divisor or exponent of one, an integer zero, And with true "
                               "and Or with false.",
                .pattern = "Mul(x, #c) | Div(x, #c) | Pow(x, #c) | Add(x, #c) | Sub(x, #c) | And(x, #c) | "
                           "Or(x, #c) | Xor(x, #c)"},
               removeNeutralElement)
      .declare(
          {.name = "add-zero",
           .title = "Remove added zeros",
           .description = "Removes the addition of a float zero, after which a negative zero keeps its sign.",
           .pattern = "Add(x, #c) | Sub(x, #c)",
           .altersRounding = true},
          removeAddedZero)
      .declare({.name = "known-where",
                .title = "Resolve Where",
                .description = "Removes a Where whose condition is the same constant everywhere.",
                .pattern = "Where(#c, a, b)"},
               resolveWhere)
      .declare({.name = "zero-state",
                .title = "Omit zero states",
                .description =
                    "Leaves out a recurrent layer's initial state when it is zero, which is the default.",
                .appliesTo = {"Recurrent"}},
               omitZeroState);
}

}  // namespace gw
