#include <algorithm>

#include <Eigen/Core>

#include "core/reduce/rewriter.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

using Eigen::ArrayXd;

ArrayXd arrayOf(const Tensor& tensor) {
  const Tensor wide = convert(tensor, ElementType::Float64);
  return Eigen::Map<const ArrayXd>(wide.values<double>().data(), wide.count());
}

/// Nothing if the type cannot hold the values: they overflow, or the small ones are lost to underflow.
/// Each of `rows` equal parts is judged by its own largest value.
std::optional<Tensor> narrowed(const ArrayXd& values, ElementType type, const Shape& shape,
                               Eigen::Index rows) {
  Tensor result = convert(Tensor::of<double>(shape, {values.begin(), values.end()}), type);
  const ArrayXd error = (arrayOf(result) - values).abs();
  const double precision =
      type == ElementType::BFloat16 ? 0x1p-7 : (type == ElementType::Float16 ? 0x1p-10 : 0x1p-22);
  const auto largest = [&](const ArrayXd& all) {
    return ArrayXd(all.reshaped(all.size() / rows, rows).colwise().maxCoeff());
  };
  // Weights that are tiny beside the rest of the layer belong to dead channels, and may vanish.
  const ArrayXd scale = largest(values.abs()).max(values.abs().maxCoeff() * precision);
  if (!error.allFinite() || (largest(error) > scale * precision).any()) return std::nullopt;
  return result;
}

bool isInference(const Node& norm) {
  return !norm.flag("training_mode") && norm.flag("spatial", true) &&
         std::none_of(norm.outputs.begin() + 1, norm.outputs.end(),
                      [](ValueId output) { return static_cast<bool>(output); });
}

Outcome foldBatchNormalization(Rewriter& graph, NodeId id) {
  const Node& norm = graph.node(id);
  const NodeId convId = graph.producer(norm.input(0), "Conv");
  if (!convId || graph.node(convId).graph != norm.graph) return Outcome::noMatch();
  Node conv = graph.node(convId);
  if (!isInference(norm)) return Outcome::declined("it runs in training mode");
  if (!graph.isReadOnlyBy(norm.input(0), id))
    return Outcome::declined("the Conv's result is also used elsewhere");
  const Tensor* weight = graph.constant(conv.input(1));
  if (!weight || !isFloating(weight->type()) || weight->rank() < 3 || weight->count() == 0) {
    return Outcome::declined("the Conv's weight is not a constant");
  }

  const std::int64_t channels = weight->shape()[0];
  std::vector<ArrayXd> vectors;
  for (const ValueId input : {norm.input(1), norm.input(2), norm.input(3), norm.input(4), conv.input(2)}) {
    const Tensor* vector = graph.constant(input);
    if (input && (!vector || vector->shape() != Shape{channels}))
      return Outcome::declined("its parameters are not one constant per channel");
    vectors.push_back(input ? arrayOf(*vector) : ArrayXd::Zero(channels));
  }
  const ArrayXd factor = vectors[0] / (vectors[3] + static_cast<double>(norm.real("epsilon", 1e-5F))).sqrt();
  ArrayXd scaled = arrayOf(*weight);
  scaled.reshaped(scaled.size() / channels, channels).rowwise() *= factor.transpose();
  std::optional<Tensor> newWeight = narrowed(scaled, weight->type(), weight->shape(), channels);
  std::optional<Tensor> newBias =
      narrowed((vectors[4] - vectors[2]) * factor + vectors[1], weight->type(), {channels}, 1);
  if (!newWeight || !newBias)
    return Outcome::declined("the folded weights would not fit in " + nameOf(weight->type()));

  // Always new tensors, since other nodes may share the old ones.
  const std::string stem = graph.value(conv.input(1)).name;
  conv.inputs = {conv.input(0), graph.addWeight(conv.graph, stem + "_folded", std::move(*newWeight)),
                 graph.addWeight(conv.graph, stem + "_folded_bias", std::move(*newBias))};
  conv.outputs = {norm.output(0)};
  graph.remove(id);
  graph.replace(convId, std::move(conv));
  return Outcome::applied();
}

}  // namespace

OptimizerSet fusionSet() {
  return OptimizerSet("Fusion").declare(
      {.name = "conv-batchnorm",
       .title = "Fold BatchNorm into Conv",
       .description = "Folds an inference BatchNormalization into the weight and bias of the Conv before it.",
       .appliesTo = {"BatchNormalization"},
       .altersRounding = true},
      foldBatchNormalization);
}

}  // namespace gw
