#include <algorithm>
#include <cmath>

#include "core/reduce/replacement.h"
#include "core/reduce/rules/linear_layer.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

Outcome declineSharedResult(const Rewriter& graph, const LinearLayer& layer) {
  return Outcome::declined(
      fmt::format("the {}'s result is also used elsewhere", graph.node(layer.node()).opType));
}

bool isInference(const Attributes& attributes) {
  const Node& norm = attributes.node();
  return !attributes.flag("training_mode") && attributes.flag("spatial") &&
         std::none_of(norm.outputs.begin() + 1, norm.outputs.end(),
                      [](ValueId output) { return static_cast<bool>(output); });
}

Outcome foldBatchNormalization(Rewriter& graph, const Match& match) {
  const Node& norm = graph.node(match.root());
  const std::optional<LinearLayer> layer = LinearLayer::producing(graph, match["x"]);
  if (!layer) {
    if (graph.producer(match["x"], classes::kLayer))
      return Outcome::declined("the weight of the layer before it is not a constant");
    return Outcome::noMatch();
  }
  const Node& before = graph.node(layer->node());
  const bool isOnAxisOne = before.is("Conv") || before.is("ConvTranspose") ||
                           graph.rankOf(match["x"]) == layer->trailingAxes() + 2;
  if (!isOnAxisOne || before.graph != norm.graph || (!layer->hasBias() && !before.is("MatMul")))
    return Outcome::noMatch();
  if (!isInference(graph.attributesOf(norm))) return Outcome::declined("it runs in training mode");
  if (!graph.soleReader(match["x"])) return declineSharedResult(graph, *layer);

  std::vector<std::vector<double>> parameters;
  for (const ValueId input : {norm.input(1), norm.input(2), norm.input(3), norm.input(4)}) {
    const Tensor* vector = graph.constant(input);
    if (!vector || vector->shape() != Shape{layer->channels()})
      return Outcome::declined("its parameters are not one constant per channel");
    parameters.push_back(toVector<double>(*vector));
  }
  ChannelMap map{parameters[0], parameters[1]};
  for (std::int64_t channel = 0; channel < layer->channels(); ++channel) {
    map.factors[channel] /= std::sqrt(parameters[3][channel] + graph.attributesOf(norm).real("epsilon"));
    map.offsets[channel] -= parameters[2][channel] * map.factors[channel];
  }
  return layer->absorb(graph, map, norm.output(0), match.root());
}

/// Added to a bias, it would be lost to rounding, while it still matters where the result is zero.
bool isEpsilon(const Rewriter& graph, const ConstantStep& step, NodeId id) {
  const Node& node = graph.node(id);
  const std::optional<double> addend = uniformValue(graph, node.input(node.input(0) == step.operand ? 1 : 0));
  return !step.scales && addend && std::abs(*addend) < (bitsOf(step.constant->type()) < 32 ? 0.1 : 1e-3);
}

Outcome foldIntoLayerBefore(Rewriter& graph, NodeId id) {
  const std::optional<ConstantStep> step = constantStepOf(graph, id);
  const std::optional<LinearLayer> layer = step ? LinearLayer::producing(graph, step->operand) : std::nullopt;
  if (!layer || graph.node(layer->node()).graph != graph.node(id).graph ||
      (!step->scales && !layer->hasBias()))
    return Outcome::noMatch();
  if (!layer->isPerChannel(graph, step->constant->shape()))
    return Outcome::declined("its constant is not one value per channel");
  if (!graph.soleReader(step->operand)) return declineSharedResult(graph, *layer);
  if (isEpsilon(graph, *step, id)) return Outcome::declined("so small an addend could be lost in the bias");
  ChannelMap map{std::vector(layer->channels(), 1.0), std::vector(layer->channels(), 0.0)};
  std::vector<double>& amounts = step->scales ? map.factors : map.offsets;
  amounts = step->amounts();
  amounts.resize(layer->channels(), double{amounts.front()});
  return layer->absorb(graph, map, graph.node(id).output(0), id);
}

/// The one factor of a Mul or Div, if it may be moved past other arithmetic. Halves overflow too easily.
std::optional<double> movableFactor(const Rewriter& graph, const std::optional<ConstantStep>& step) {
  if (!step || !step->scales || step->constant->count() != 1 || bitsOf(step->constant->type()) < 32 ||
      step->constant->rank() > graph.rankOf(step->operand).value_or(0)) {
    return std::nullopt;
  }
  const double factor = step->amounts().front();
  return isModerate(factor) ? std::optional(factor) : std::nullopt;
}

/// How a factor gets from a layer to a value, through nodes that only pass it on.
struct ScalePath {
  LinearLayer layer;
  /// The layer's channels that arrive, as [first, end).
  std::int64_t first;
  std::int64_t end;
  /// From the layer down: each node, and the input through which the factor reaches it.
  std::vector<Use> steps;
};

std::optional<ScalePath> pathThroughSplit(const Rewriter& graph, NodeId id, ValueId part) {
  const Node& split = graph.node(id);
  const std::optional<LinearLayer> layer =
      graph.soleReader(split.input(0)) ? LinearLayer::producing(graph, split.input(0)) : std::nullopt;
  const std::optional<std::int64_t> rank = graph.rankOf(part);
  if (!layer || !rank) return std::nullopt;
  const std::int64_t axis = normalizeAxis(graph.attributesOf(split).integer("axis"), *rank);
  if (axis != *rank - 1 - layer->trailingAxes() ||
      !graph.shapeOf(split.input(0))->at(axis).is(layer->channels()))
    return std::nullopt;
  std::int64_t first = 0;
  for (const ValueId output : split.outputs) {
    const std::optional<std::int64_t> size = output ? graph.shapeOf(output)->at(axis).number() : std::nullopt;
    if (!size) break;
    if (output == part) return ScalePath{*layer, first, first + *size, {{id, 0}}};
    first += *size;
  }
  return std::nullopt;
}

std::optional<ScalePath> pathTo(const Rewriter& graph, ValueId value, int stepsLeft) {
  const NodeId id = graph.soleReader(value) ? graph.producer(value, classes::kOperator) : NodeId();
  if (!id || stepsLeft == 0) return std::nullopt;
  if (const std::optional<LinearLayer> layer = LinearLayer::producing(graph, value))
    return ScalePath{*layer, 0, layer->channels()};
  const Node& node = graph.node(id);
  if (node.is("Split")) return pathThroughSplit(graph, id, value);
  if (!node.is("MatMul") && !node.is("Transpose") && !graph.operatorOf(id).isA(classes::kReshaping))
    return std::nullopt;
  for (int input = 0; input < (node.is("MatMul") ? 2 : 1); ++input) {
    std::optional<ScalePath> path = pathTo(graph, node.input(input), stepsLeft - 1);
    if (!path) continue;
    path->steps.push_back({id, input});
    return path;
  }
  return std::nullopt;
}

Outcome foldIntoDistantLayer(Rewriter& graph, NodeId id) {
  constexpr int kLongestPath = 8;
  const std::optional<ConstantStep> step = constantStepOf(graph, id);
  const std::optional<double> factor = movableFactor(graph, step);
  const std::optional<ScalePath> path = factor ? pathTo(graph, step->operand, kLongestPath) : std::nullopt;
  if (!path || path->steps.empty()) return Outcome::noMatch();

  // Every tensor on the way has other values now, so it gets another name.
  const auto renamed = [&](ValueId old) {
    return graph.addValue(graph.node(id).graph, graph.value(old).name + "_scaled");
  };
  const auto inputAt = [&](Use use) { return graph.node(use.node).input(use.inputIndex); };
  ChannelMap map{std::vector(path->layer.channels(), 1.0), std::vector(path->layer.channels(), 0.0)};
  std::fill(map.factors.begin() + path->first, map.factors.begin() + path->end, *factor);
  ValueId scaled = renamed(inputAt(path->steps.front()));
  if (Outcome outcome = path->layer.absorb(graph, map, scaled, id); !outcome.wasApplied) return outcome;
  for (std::size_t index = 0; index < path->steps.size(); ++index) {
    const bool isLast = index + 1 == path->steps.size();
    const ValueId old = isLast ? step->operand : inputAt(path->steps[index + 1]);
    Node node = graph.node(path->steps[index].node);
    node.inputs[path->steps[index].inputIndex] = scaled;
    scaled = isLast ? graph.node(id).output(0) : renamed(old);
    std::ranges::replace(node.outputs, old, scaled);
    graph.replace(path->steps[index].node, std::move(node));
  }
  return Outcome::applied();
}

Outcome mergeOperandScales(Rewriter& graph, const Match& match) {
  const std::optional<ConstantStep> left = constantStepOf(graph, match.node("a"));
  const std::optional<ConstantStep> right = constantStepOf(graph, match.node("b"));
  const std::optional<double> first = movableFactor(graph, left);
  const std::optional<double> second = movableFactor(graph, right);
  if (!first || !second || !match.isSelfContained()) return Outcome::noMatch();
  Replacement scaling(graph, match.node("a"));
  const ValueId both =
      scaling.constant("merged", roundedTensor({*first * *second}, {}, left->constant->type()));
  return rewire(graph, match.root(), {scaling.add("Mul", {left->operand, both}), right->operand});
}

/// Which factor each block of a layer's weight meets, if the constant has one per input channel.
std::optional<std::int64_t> inputBlockSize(const Attributes& layer, const Tensor& weight,
                                           const Shape& factors) {
  const std::int64_t count = elementCount(factors);
  if (count == 1) return weight.count();
  if (layer.node().is("Conv")) {
    const std::int64_t spatial = weight.rank() - 2;
    const bool fits = layer.integer("group") == 1 && spatial > 0 && std::ssize(factors) > spatial &&
                      factors[factors.size() - 1 - spatial] == count && weight.shape()[1] == count;
    return fits ? std::optional(weight.count() / weight.shape()[0] / count) : std::nullopt;
  }
  const bool isTransposed = layer.flag("transB");
  if (layer.node().is("ConvTranspose") || layer.flag("transA") || weight.rank() != 2 ||
      factors.back() != count || weight.shape()[isTransposed ? 1 : 0] != count)
    return std::nullopt;
  return isTransposed ? 1 : weight.shape()[1];
}

Outcome foldIntoLayerAfter(Rewriter& graph, const Match& match) {
  const Node& layer = graph.node(match.root());
  const Tensor& weight = match.constant("w");
  const std::optional<ConstantStep> step = constantStepOf(graph, match.node("scaled"));
  if (!step || !step->scales || weight.type() != step->constant->type() || weight.count() == 0 ||
      !match.isSelfContained())
    return Outcome::noMatch();
  const Dims factorShape = toDims(step->constant->shape());
  const std::optional<std::int64_t> blockSize =
      inputBlockSize(graph.attributesOf(layer), weight, step->constant->shape());
  if (!blockSize || !fitsInto(&factorShape, graph.shapeOf(step->operand))) return Outcome::noMatch();
  if (auto obstacle = obstacleToCopying(graph, match["w"], match.root()))
    return Outcome::declined(std::move(*obstacle));
  const std::vector<double> factors = step->amounts();
  std::optional<Tensor> scaled;
  if (bitsOf(weight.type()) >= 32 && std::ranges::all_of(factors, isModerate))
    scaled = scaledWeight(weight, *blockSize, factors,
                          [&](std::int64_t block) { return block % std::ssize(factors); });
  if (!scaled)
    return Outcome::declined("the scale before it may be what keeps " + nameOf(weight.type()) + " in range");
  std::vector<ValueId> inputs = layer.inputs;
  inputs[0] = step->operand;
  inputs[1] = graph.addWeight(layer.graph, graph.value(match["w"]).name + "_folded", std::move(*scaled));
  return rewire(graph, match.root(), std::move(inputs));
}

/// Runtimes recognise a decomposed GELU or norm only while it ends in its own factor.
bool endsFormula(const Rewriter& graph, const Match& match) {
  const std::optional<ConstantStep> step = constantStepOf(graph, match.node("scaled"));
  return step && (graph.producer(step->operand, "Mul") || graph.producer(step->operand, "Div"));
}

std::string scaledInputPattern() {
  return fmt::format("Conv({0}) | ConvTranspose({0}) | Gemm({0}) | MatMul({0})",
                     "scaled = (Mul(x) | Div(x)), #w");
}

}  // namespace

OptimizerSet scaleSet() {
  return OptimizerSet("Scales and biases")
      .declare({.name = "conv-batchnorm",
                .title = "Fold BatchNorm",
                .description = "Folds an inference BatchNormalization into the Conv, ConvTranspose, Gemm or "
                               "MatMul before it.",
                .pattern = "BatchNormalization(x)",
                .altersRounding = true},
               foldBatchNormalization)
      .declare({.name = "output-scale",
                .title = "Fold scale or bias",
                .description = "Folds a constant factor or addend per channel into the layer, norm or "
                               "embedding table before it.",
                .appliesTo = {"Mul", "Div", "Add", "Sub"},
                .altersRounding = true},
               foldIntoLayerBefore)
      .declare(
          {.name = "distant-scale",
           .title = "Fold attention scale",
           .description =
               "Moves a factor up through Reshapes, Transposes, Splits and MatMuls into a layer's weights.",
           .appliesTo = {"Mul", "Div"},
           .altersRounding = true},
          foldIntoDistantLayer)
      .declare({.name = "operand-scales",
                .title = "Merge operand scales",
                .description = "Scales one operand of a MatMul where both were scaled.",
                .pattern = "MatMul(a = (Mul(x) | Div(x)), b = (Mul(y) | Div(y)))",
                .altersRounding = true},
               mergeOperandScales)
      .declare({.name = "input-scale",
                .title = "Fold input scale",
                .description = "Folds a constant factor into the weight of the layer after it.",
                .pattern = scaledInputPattern(),
                .altersRounding = true},
               [](Rewriter& graph, const Match& match) {
                 return endsFormula(graph, match) ? Outcome::noMatch() : foldIntoLayerAfter(graph, match);
               })
      .declare({.name = "formula-scale",
                .title = "Fold a formula's last factor",
                .description = "Folds the last factor of a decomposed GELU or norm into the next layer, "
                               "though runtimes then no longer fuse it.",
                .pattern = scaledInputPattern(),
                .level = Level::Expensive,
                .altersRounding = true},
               [](Rewriter& graph, const Match& match) {
                 return endsFormula(graph, match) ? foldIntoLayerAfter(graph, match) : Outcome::noMatch();
               });
}

}  // namespace gw
