#pragma once

#include "core/ops/inference.h"
#include "core/ops/support/compose.h"

/// What the classifiers and regressors of ai.onnx.ml share.
namespace gw {

Tensor labelsOf(const Node& node);
Dim rowCountOf(const Call& op);
/// The input as a float64 matrix.
Tensor rowsOf(const Execution& op);
void inferClassifier(Inference& op);
ShapeRule regressorRule(const char* targets);
Tensor postTransformed(const Compose& compose, const Tensor& scores, const std::string& transform);

/// Gives one row of scores for each row of the input.
using Scoring = std::function<Tensor(const Compose&, const Tensor& rows)>;
/// Without labels it is a regressor.
Step predict(const Preparation& node, const Scoring& score, const Tensor& labels = {});

}  // namespace gw
