#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/ml/ml_attributes.h"
#include "core/ops/ml/prediction.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

Scoring linearScoring(const Preparation& node, std::int64_t columns) {
  const auto real = [&](const char* name) {
    return convert(listAmong(node.node(), {name}), ElementType::Float64);
  };
  const std::int64_t features = node.sizes(0).back();

  const Tensor coefficients = real("coefficients").reshaped({columns, features});
  const Tensor intercepts = node.node().findAttribute("intercepts") ? real("intercepts") : Tensor();
  return [=](const Compose& compose, const Tensor& x) {
    return compose("Gemm", {x, coefficients, intercepts}, {{"transB", std::int64_t{1}}});
  };
}

Step linearClassifier(const Preparation& node) {
  const Tensor labels = labelsOf(node.node());
  if (labels.count() == 2 && listAmong(node.node(), {"coefficients"}).count() == node.sizes(0).back())
    failUnsupported("one row of coefficients for two classes is not supported");
  return predict(node, linearScoring(node, labels.count()), labels);
}

}  // namespace

void addLinearModels(OperatorRegistry& ops) {
  const Family linear = mlFamily(ops, "intercepts: floats?, post_transform = 'NONE'");
  linear.add(
      "LinearClassifier", {1},
      {.attributes =
           "coefficients: floats, classlabels_ints: ints?, classlabels_strings: strings?, multi_class = 0",
       .shapeRule = inferClassifier,
       .kernel = linearClassifier});
  linear.add("LinearRegressor", {1},
             {.attributes = "coefficients: floats?, targets = 1",
              .shapeRule = regressorRule("targets"),
              .kernel = [](const Preparation& node) {
                return predict(node, linearScoring(node, node.outputShape()[1]));
              }});
}

}  // namespace gw
