#include <algorithm>
#include <cmath>

#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

NodeId sameOperatorAt(const Rewriter& graph, NodeId id, ValueId input) {
  const NodeId inner = graph.producer(input, *graph.operatorOf(id).operatorClass);
  return inner && graph.node(inner).graph == graph.node(id).graph ? inner : NodeId();
}

Outcome removeRepetition(Rewriter& graph, NodeId id) {
  const ValueId input = graph.node(id).input(0);
  return sameOperatorAt(graph, id, input) ? bypass(graph, id, input) : Outcome::noMatch();
}

Outcome cancelInverses(Rewriter& graph, NodeId id) {
  const NodeId inner = sameOperatorAt(graph, id, graph.node(id).input(0));
  return inner ? bypass(graph, id, graph.node(inner).input(0)) : Outcome::noMatch();
}

Outcome flattenNested(Rewriter& graph, NodeId id) {
  // Each step copies the list, so a chain of any length would take quadratic time.
  constexpr std::size_t kMostInputs = 256;
  const Node& outer = graph.node(id);
  const auto hasSameAxis = [&](const Node& inner) {
    return !outer.is("Concat") ||
           graph.attributesOf(inner).integer("axis") == graph.attributesOf(outer).integer("axis") ||
           (axisOf(graph, outer) && axisOf(graph, inner) == axisOf(graph, outer));
  };
  std::vector<ValueId> inputs;
  for (const ValueId input : outer.inputs) {
    const NodeId inner = sameOperatorAt(graph, id, input);
    if (inner && graph.soleReader(input) && hasSameAxis(graph.node(inner))) {
      std::ranges::copy(graph.node(inner).inputs, std::back_inserter(inputs));
    } else {
      inputs.push_back(input);
    }
  }
  if (inputs == outer.inputs || inputs.size() > kMostInputs) return Outcome::noMatch();
  return rewire(graph, id, std::move(inputs));
}

/// How many bits of a whole number the type holds exactly.
int precisionOf(ElementType type) {
  if (type == ElementType::Bool) return 1;
  if (isInteger(type)) return bitsOf(type) - (isUnsigned(type) ? 0 : 1);
  if (type == ElementType::BFloat16) return 8;
  if (type == ElementType::Float16) return 11;
  return type == ElementType::Float32 ? 24 : 53;
}

bool holdsEveryValueOf(ElementType wide, ElementType narrow) {
  if (wide == narrow || narrow == ElementType::Bool) return true;
  if (isFloating(narrow)) return isFloating(wide) && bitsOf(wide) > bitsOf(narrow);
  return precisionOf(wide) >= precisionOf(narrow) && wide != ElementType::Bool &&
         (isUnsigned(narrow) || !isUnsigned(wide));
}

Outcome mergeCasts(Rewriter& graph, const Match& match) {
  const ElementType first = graph.typeOf(match["x"]);
  const ElementType middle = graph.typeOf(match["inner"]);
  const ElementType last = graph.typeOf(match["y"]);
  const auto isPlain = [](ElementType type) { return isNumeric(type) && bitsOf(type) >= 8; };
  if (!isPlain(first) || !isPlain(middle) || !isPlain(last)) return Outcome::noMatch();
  if (!holdsEveryValueOf(middle, first))
    return Outcome::declined(
        fmt::format("the Cast before it narrows {} to {}", nameOf(first), nameOf(middle)));
  // An integer that is out of range wraps, but what becomes of a float depends on the runtime.
  if (isInteger(first) && isFloating(middle) && isInteger(last) && !holdsEveryValueOf(last, first))
    return Outcome::noMatch();
  return first == last ? bypass(graph, match.root(), match["x"]) : rewire(graph, match.root(), {match["x"]});
}

Outcome mergePads(Rewriter& graph, const Match& match) {
  const std::optional<ConstantPad> inner = constantPadOf(graph, match.node("inner"));
  std::optional<ConstantPad> outer = constantPadOf(graph, match.root());
  if (!inner || !outer)
    return Outcome::declined("one of the two Pads crops, is computed or is not in constant mode");
  if (inner->value != outer->value || std::signbit(inner->value) != std::signbit(outer->value))
    return Outcome::declined("the Pad before it fills in another value");
  std::ranges::transform(outer->amounts, inner->amounts, outer->amounts.begin(), std::plus<>());
  Node pad = graph.node(match.root());
  pad.inputs.resize(std::min<std::size_t>(pad.inputs.size(), 3));
  pad.inputs[0] = match["x"];
  Replacement replacement(graph, match.root());
  replacement.setList(pad, kPads, outer->amounts);
  return replacement.finish(std::move(pad));
}

Outcome mergeClips(Rewriter& graph, const Match& match) {
  const ElementType type = graph.typeOf(match["x"]);
  const std::optional<Bounds> inner = boundsOf(graph, match.node("inner"));
  const std::optional<Bounds> outer = boundsOf(graph, match.root());
  if (!isFloating(type) || !inner || !outer || !match.isSelfContained()) return Outcome::noMatch();
  Replacement replacement(graph, match.root());
  Node clip = replacement.draft("Clip", {match["x"]});
  for (const auto& [name, given] : {std::pair("min", inner->low), std::pair("max", inner->high)}) {
    const double bound = std::clamp(given, outer->low, outer->high);
    const bool isOpen = std::abs(bound) == Bounds::kDefault;
    if (graph.opset() >= 11) {
      clip.inputs.push_back(isOpen ? ValueId()
                                   : replacement.constant(name, roundedTensor({bound}, {}, type)));
    } else if (!isOpen) {
      clip.setAttribute(name, static_cast<float>(bound));
    }
  }
  while (!clip.inputs.back()) clip.inputs.pop_back();
  return replacement.finish(std::move(clip));
}

/// Nothing unless rounding is all that the two steps and the one differ by.
std::optional<double> combined(double first, double second, bool scales, ElementType type) {
  if (scales)
    return isModerate(first) && isModerate(second) && isNormalIn(type, first * second)
               ? std::optional(first * second)
               : std::nullopt;
  // An epsilon must not vanish in a larger addend, and adding and subtracting a large number rounds on
  // purpose.
  const double sum = first + second;
  const bool isExact =
      toScalar(roundedTensor({sum}, {}, type)) == sum && sum - first == second && sum - second == first;
  return isExact && 2 * std::abs(sum) >= std::max(std::abs(first), std::abs(second)) ? std::optional(sum)
                                                                                     : std::nullopt;
}

Outcome mergeConstants(Rewriter& graph, NodeId id) {
  const std::optional<ConstantStep> outer = constantStepOf(graph, id);
  const NodeId before = outer && graph.soleReader(outer->operand)
                            ? graph.producer(outer->operand, classes::kArithmetic)
                            : NodeId();
  const std::optional<ConstantStep> inner = before ? constantStepOf(graph, before) : std::nullopt;
  if (!inner || inner->scales != outer->scales) return Outcome::noMatch();
  const Dims innerShape = toDims(inner->constant->shape());
  const Dims outerShape = toDims(outer->constant->shape());
  const Tensor& larger = *(fitsInto(&innerShape, &outerShape) ? outer : inner)->constant;
  if (!fitsInto(&innerShape, &outerShape) && !fitsInto(&outerShape, &innerShape)) return Outcome::noMatch();
  if (innerShape != outerShape && std::min(inner->constant->count(), outer->constant->count()) != 1)
    return Outcome::noMatch();
  if (larger.byteSize() > graph.options().foldLimitBytes) return Outcome::noMatch();

  const std::vector<double> first = inner->amounts();
  const std::vector<double> second = outer->amounts();
  std::vector<double> merged;
  for (std::size_t index = 0; index < std::max(first.size(), second.size()); ++index) {
    const auto both =
        combined(first[index % first.size()], second[index % second.size()], outer->scales, larger.type());
    if (!both)
      return Outcome::declined("one constant in " + nameOf(larger.type()) + " would not do the work of both");
    merged.push_back(*both);
  }
  Replacement replacement(graph, id);
  const ValueId constant =
      replacement.constant("merged", roundedTensor(merged, larger.shape(), larger.type()));
  return replacement.finish(replacement.draft(outer->scales ? "Mul" : "Add", {inner->operand, constant}));
}

Outcome divideDirectly(Rewriter& graph, const Match& match) {
  if (!isFloating(graph.typeOf(match["divisor"]))) return Outcome::noMatch();
  if (!match.isSelfContained()) return Outcome::declined("the reciprocal is also used elsewhere");
  Replacement replacement(graph, match.root());
  return replacement.finish(replacement.draft("Div", {match["x"], match["divisor"]}));
}

}  // namespace

OptimizerSet chainSet() {
  return OptimizerSet("Chains")
      .declare({.name = "idempotent",
                .title = "Remove repetitions",
                .description = "Removes a Relu, Abs, Floor or the like that is applied to its own result.",
                .appliesTo = {"Idempotent"}},
               removeRepetition)
      .declare({.name = "inverse",
                .title = "Cancel inverses",
                .description = "Removes a Neg or Not that undoes the one before it.",
                .appliesTo = {"SelfInverse"}},
               cancelInverses)
      .declare(
          {.name = "associative",
           .title = "Flatten nested operators",
           .description = "Lets a Concat, Max or Min take over the inputs of another that only it reads.",
           .appliesTo = {"Associative"}},
          flattenNested)
      .declare({.name = "cast-chain",
                .title = "Merge Casts",
                .description = "Skips a Cast that loses nothing before another Cast.",
                .pattern = "y = Cast(inner = Cast(x))"},
               mergeCasts)
      .declare({.name = "pad-chain",
                .title = "Merge Pads",
                .description = "Replaces two Pads that fill in the same constant with one.",
                .pattern = "Pad(inner = Pad(x))"},
               mergePads)
      .declare({.name = "clip-chain",
                .title = "Merge Clips",
                .description = "Replaces a Clip and a Clip or Relu beside it with one Clip.",
                .pattern = "Clip(inner = (Clip(x) | Relu(x))) | Relu(inner = Clip(x))"},
               mergeClips)
      .declare({.name = "constant-chain",
                .title = "Merge constant factors",
                .description = "Replaces two constant factors in a row, or two constant addends, with one.",
                .appliesTo = {"Mul", "Div", "Add", "Sub"},
                .altersRounding = true},
               mergeConstants)
      .declare({.name = "reciprocal",
                .title = "Divide directly",
                .description = "Replaces a multiplication by a reciprocal with a division.",
                .pattern = "Mul(x, Reciprocal(divisor) | Div(1, divisor))",
                .altersRounding = true},
               divideDirectly);
}

}  // namespace gw
