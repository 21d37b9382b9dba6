#include "core/ops/ml/prediction.h"

#include <cmath>
#include <numbers>

#include "core/ops/ml/ml_attributes.h"
#include "core/ops/support/numeric.h"

namespace gw {

Tensor labelsOf(const Node& node) {
  return listAmong(node, {"classlabels_int64s", "classlabels_ints", "classlabels_strings"});
}

Dim rowCountOf(const Call& op) {
  const Dims* x = op.shapeOfRank(0, 1, 2);
  return !x ? Dim() : (x->size() == 1 ? Dim(1) : x->front());
}

Tensor rowsOf(const Execution& op) {
  const Shape& shape = op.input(0).shape();
  return convert(op.input(0), ElementType::Float64)
      .reshaped({shape.size() == 1 ? 1 : shape[0], shape.back()});
}

void inferClassifier(Inference& op) {
  const Tensor labels = labelsOf(op.node());
  op.set(0, {labels.type(), Dims{rowCountOf(op)}});
  op.set(1, {ElementType::Float32, Dims{rowCountOf(op), labels.count()}});
}

ShapeRule regressorRule(const char* targets) {
  return withType(ElementType::Float32, [targets](Inference& op) {
    op.setShape(0, {rowCountOf(op), op.valueOr<std::int64_t>(targets, 1)});
  });
}

Tensor postTransformed(const Compose& compose, const Tensor& scores, const std::string& transform) {
  if (transform == "NONE") return scores;
  if (transform == "LOGISTIC" || transform == "SOFTMAX")
    return compose(transform == "SOFTMAX" ? "Softmax" : "Sigmoid", {scores});
  if (transform == "SOFTMAX_ZERO") {
    const Tensor isZero = compose("Equal", {scores, Tensor::scalar(0.0)});
    return compose("Softmax", {compose("Where", {isZero, Tensor::scalar(-HUGE_VAL), scores})});
  }
  if (transform != "PROBIT") fail("'{}' is not a post_transform", transform);
  // Winitzki's approximation of the inverse error function, which is what ONNX Runtime computes.
  Tensor quantiles = Tensor::allocate(scores.type(), scores.shape());
  mapUnary(scores, quantiles, [](double probability) {
    constexpr double kShape = 0.147;
    const double logarithm = std::log(4 * probability * (1 - probability));
    const double middle = 2 / (std::numbers::pi * kShape) + logarithm / 2;
    return std::copysign(std::sqrt(2 * (std::sqrt(middle * middle - logarithm / kShape) - middle)),
                         probability - 0.5);
  });
  return quantiles;
}
Step predict(const Preparation& node, const Scoring& score, const Tensor& labels) {
  const std::string transform = node.text("post_transform");

  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor scores = score(compose, rowsOf(op));
    if (isPresent(labels))
      compose.finish(0,
                     compose("Gather", {labels, compose("ArgMax", {scores}, {{"axis", std::int64_t{1}}})}));
    compose.finish(isPresent(labels) ? 1 : 0, postTransformed(compose, scores, transform));
  };
}

}  // namespace gw
