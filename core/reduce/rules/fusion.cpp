#include <algorithm>
#include <cmath>

#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

std::optional<Outcome> obstacleToFusing(const Rewriter& graph, const Match& match,
                                        const std::string& opType) {
  if (auto waiting = waitForOpset(graph, opType)) return waiting;
  const ElementType type = graph.typeOf(match["x"]);
  if (type != ElementType::Float32 && type != ElementType::Float16)
    return Outcome::declined(fmt::format("runtimes offer {} only for float32 and float16", opType));
  if (!match.isSelfContained()) return Outcome::declined("a step of its formula is also used elsewhere");
  return std::nullopt;
}

Outcome fuse(Rewriter& graph, const Match& match, const std::string& opType,
             std::vector<Attribute> attributes = {}) {
  if (auto obstacle = obstacleToFusing(graph, match, opType)) return *obstacle;
  Replacement replacement(graph, match.root());
  return replacement.finish(replacement.draft(opType, {match["x"]}, std::move(attributes)));
}

/// How many axes at the end a ReduceMean averages over, keeping them; zero if it does anything else.
std::int64_t trailingAxesOf(const Rewriter& graph, NodeId mean, std::int64_t rank) {
  const Ints axes = reducedAxes(graph.call(mean), rank).value_or(Ints());
  return !axes.empty() && axes.front() == rank - std::ssize(axes) && graph.call(mean).flag("keepdims")
             ? std::ssize(axes)
             : 0;
}

/// The scale starts as ones, and absorbs the Mul that follows like any other layer's weight.
Outcome fuseNorm(Rewriter& graph, const Match& match, const std::string& opType) {
  const Dims* shape = graph.shapeOf(match["x"]);
  const Tensor& epsilon = match.constant("epsilon");
  if (!shape || epsilon.count() != 1 || epsilon.rank() > std::ssize(*shape)) return Outcome::noMatch();
  const std::int64_t axes = trailingAxesOf(graph, match.node("variance"), std::ssize(*shape));
  if (axes == 0 || (match["mean"] && trailingAxesOf(graph, match.node("mean"), std::ssize(*shape)) != axes))
    return Outcome::declined("it does not normalize over the last axes");
  if (auto obstacle = obstacleToFusing(graph, match, opType)) return *obstacle;
  const std::optional<Shape> normalized = toNumbers({shape->end() - axes, shape->end()});
  if (!normalized) return Outcome::declined("the size that it normalizes over is dynamic");
  const ElementType type = graph.typeOf(match["x"]);
  const NodeId next = graph.soleReader(graph.node(match.root()).output(0));
  const std::optional<ConstantStep> step = next ? constantStepOf(graph, next) : std::nullopt;
  const bool isAbsorbed = axes == 1 && step && step->scales && step->constant->shape() == *normalized;
  if (!isAbsorbed && byteCount(type, *normalized) > graph.options().foldLimitBytes)
    return Outcome::declined("the scale of ones that it needs would grow the file");

  Replacement replacement(graph, match.root());
  const ValueId ones = replacement.constant(
      "scale", roundedTensor(std::vector(elementCount(*normalized), 1.0), *normalized, type));
  return replacement.finish(replacement.draft(
      opType, {match["x"], ones}, {{"axis", -axes}, {"epsilon", static_cast<float>(toScalar(epsilon))}}));
}

/// x / 2 * gate, in each order that exporters write it.
std::string halfGated(const std::string& gate) {
  return fmt::format(
      "Mul(Mul(x, {0}), 0.5) | Div(Mul(x, {0}), 2) | Mul(Mul(x, 0.5) | Div(x, 2), {0}) | Mul(x, Mul({0}, "
      "0.5))",
      gate);
}

bool clipsToSix(const Rewriter& graph, const Match& match) {
  const std::optional<Bounds> bounds = boundsOf(graph, match.node("clip"));
  return bounds && bounds->low == 0 && bounds->high == 6;
}

Outcome fuseHardSigmoid(Rewriter& graph, const Match& match) {
  return clipsToSix(graph, match) ? fuse(graph, match, "HardSigmoid", {{"alpha", 1.0F / 6}, {"beta", 0.5F}})
                                  : Outcome::noMatch();
}

Outcome fuseHardSwish(Rewriter& graph, const Match& match) {
  const auto isUsual = [](const Attributes& gate) {
    return std::abs(gate.real("alpha") * 6.0 - 1) < 1e-6 && gate.real("beta") == 0.5F;
  };
  const bool fits = match["gate"] ? isUsual(graph.call(match.node("gate"))) : clipsToSix(graph, match);
  return fits ? fuse(graph, match, "HardSwish") : Outcome::noMatch();
}

}  // namespace

OptimizerSet fusionSet() {
  return OptimizerSet("Fusion")
      .declare(
          {.name = "layer-norm",
           .title = "Fuse LayerNorm",
           .description = "Replaces the formula of a layer norm with LayerNormalization, from opset 17.",
           .pattern = "Div(d = Sub(x, mean = ReduceMean(x)), Sqrt(Add(variance = ReduceMean(Pow(d, 2) | "
                      "Mul(d, d)), #epsilon)))",
           .altersRounding = true},
          [](Rewriter& graph, const Match& match) { return fuseNorm(graph, match, "LayerNormalization"); })
      .declare({.name = "rms-norm",
                .title = "Fuse RMSNorm",
                .description = "Replaces the formula of an RMS norm with RMSNormalization, from opset 23.",
                .pattern = "Div(x, Sqrt(Add(variance = ReduceMean(Pow(x, 2) | Mul(x, x)), #epsilon)))",
                .altersRounding = true},
               [](Rewriter& graph, const Match& match) { return fuseNorm(graph, match, "RMSNormalization"); })
      .declare({.name = "gelu",
                .title = "Fuse GELU",
                .description = "Replaces the formula of GELU with Gelu, from opset 20.",
                .pattern = halfGated("Add(Erf(Div(x, 1.414213562) | Mul(x, 0.707106781)), 1)"),
                .altersRounding = true},
               [](Rewriter& graph, const Match& match) { return fuse(graph, match, "Gelu"); })
      .declare({.name = "gelu-tanh",
                .title = "Fuse tanh GELU",
                .description = "Replaces GELU's approximation by tanh with Gelu, from opset 20.",
                .pattern = halfGated(
                    "Add(Tanh(Mul(Add(x, Mul(Pow(x, 3) | Mul(x, Mul(x, x)), 0.044715)), 0.797884561) | "
                    "Mul(Mul(x, 0.797884561), Add(Mul(Mul(x, 0.044715), x), 1))), 1)"),
                .altersRounding = true},
               [](Rewriter& graph, const Match& match) {
                 return fuse(graph, match, "Gelu", {{"approximate", std::string("tanh")}});
               })
      .declare({.name = "hard-sigmoid",
                .title = "Fuse HardSigmoid",
                .description = "Replaces relu6(x + 3) / 6 with HardSigmoid.",
                .pattern = "Div(clip = Clip(Add(x, 3)), 6) | Mul(clip = Clip(Add(x, 3)), 0.166666667)",
                .altersRounding = true},
               fuseHardSigmoid)
      .declare({.name = "hard-swish",
                .title = "Fuse HardSwish",
                .description = "Replaces x times its hard sigmoid with HardSwish, from opset 14.",
                .pattern = "Mul(x, gate = HardSigmoid(x)) | Div(Mul(x, clip = Clip(Add(x, 3))), 6) | "
                           "Mul(Mul(x, clip = Clip(Add(x, 3))), 0.166666667)",
                .altersRounding = true},
               fuseHardSwish);
}

}  // namespace gw
