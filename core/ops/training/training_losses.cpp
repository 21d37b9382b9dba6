#include <cmath>
#include <numeric>

#include "core/kernels/kernels.h"
#include "core/ops/execution.h"
#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/training_domain.h"

// Each takes predictions, targets and a weight per sample. It gives the weighted sum of the losses, that
// sum's gradient, and the class that each row of predictions stands for, or -1.
namespace gw {
namespace {

void inferTrainingLoss(Inference& op) {
  const Dims* predictions = op.shapeOfRank(0, 2, 2);
  op.setShape(0, Dims{});
  op.setShape(1, predictions);
  op.set(2, {ElementType::Int64, predictions ? Dims{predictions->front()} : Dims(1)});
}

struct LossRow {
  const float* predictions;
  float* gradients;
  std::int64_t index;
  std::int64_t width;
};

struct RowScore {
  double loss = 0;
  std::int64_t guess = -1;
};

/// `score` fills in a row's gradients before weighting.
template <class Score>
void sumLosses(Execution& op, bool hasTargetPerElement, const Score& score) {
  const std::int64_t rows = op.input(0).shape()[0];
  const std::int64_t width = op.input(0).shape()[1];
  const std::span<const float> weights = op.input(2).values<float>();
  if (weights.empty() || width == 0 || rows % std::ssize(weights) != 0 ||
      op.input(1).count() != (hasTargetPerElement ? rows * width : rows)) {
    fail("the targets or the weights do not match the predictions");
  }
  const float* predictions = op.input(0).values<float>().data();
  std::vector<float> unusedGradients(op.wants(1) ? 0 : width);
  float* allGradients = op.wants(1) ? op.output(1).writable<float>().data() : nullptr;
  std::int64_t* guesses = op.wants(2) ? op.output(2).writable<std::int64_t>().data() : nullptr;
  double total = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    float* gradients = allGradients ? allGradients + row * width : unusedGradients.data();
    const float weight = weights[row / (rows / std::ssize(weights))];
    const RowScore result = score(LossRow{predictions + row * width, gradients, row, width});
    kernels::gwScaleAndShift(gradients, weight, 0, gradients, width);
    total += weight * result.loss;
    if (guesses) guesses[row] = result.guess;
  }
  op.output().writable<float>()[0] = static_cast<float>(total);
}

/// The targets are classes, or a probability for each class.
void crossEntropy(Execution& op) {
  const bool isSoft = op.type(1) == ElementType::Float32;
  sumLosses(op, isSoft, [&](const LossRow& row) {
    const std::int64_t best =
        std::max_element(row.predictions, row.predictions + row.width) - row.predictions;
    kernels::gwSoftmax(row.predictions, row.gradients, row.width);
    // The largest probability cannot underflow, so its logarithm is safe.
    const double logarithmOfSum = row.predictions[best] - std::log(double{row.gradients[best]});
    RowScore score{.guess = best};
    if (isSoft) {
      const float* shares = op.input(1).values<float>().data() + row.index * row.width;
      for (std::int64_t n = 0; n < row.width; ++n)
        score.loss += shares[n] == 0 ? 0 : shares[n] * (logarithmOfSum - row.predictions[n]);
      kernels::gwCombine(row.gradients, kernels::gwSum(shares, row.width), shares, -1, 0, row.gradients,
                         row.width);
      return score;
    }
    const std::int64_t target = op.input(1).values<std::int64_t>()[row.index];
    if (target == kIgnoredClass) {
      std::fill_n(row.gradients, row.width, 0);
      return score;
    }
    if (target < 0 || target >= row.width)
      fail("the class {} is out of range for {} classes", target, row.width);
    row.gradients[target] -= 1;
    score.loss = logarithmOfSum - row.predictions[target];
    return score;
  });
}

/// `compare(prediction, target, gradient)` gives the loss of one element.
template <class Compare>
Kernel elementLoss(bool guesses, Compare compare) {
  return [=](Execution& op) {
    const float* targets = op.input(1).values<float>().data();
    sumLosses(op, true, [&](const LossRow& row) {
      RowScore score{.guess = guesses ? row.predictions[0] > 0 : -1};
      for (std::int64_t n = 0; n < row.width; ++n)
        score.loss += compare(row.predictions[n], targets[row.index * row.width + n], row.gradients[n]);
      return score;
    });
  };
}

}  // namespace

void addTrainingLosses(OperatorRegistry& ops) {
  const Family losses{ops,
                      {.bases = {&classes::kReduction},
                       .inputs = "predictions targets weights",
                       .shapeRule = inferTrainingLoss},
                      kTrainingDomain};
  const auto add = [&](std::string_view name, Kernel kernel) {
    losses.add(name, {kTrainingOpset}, {.kernel = std::move(kernel)});
  };
  add("CrossEntropyLoss", crossEntropy);
  add("BinaryCrossEntropyLoss", elementLoss(true, [](float logit, float target, float& gradient) {
        gradient = 1 / (1 + std::exp(-logit)) - target;
        return std::max(logit, 0.0F) - logit * target + std::log1p(std::exp(-std::abs(logit)));
      }));
  add("SquaredErrorLoss", elementLoss(false, [](float prediction, float target, float& gradient) {
        gradient = 2 * (prediction - target);
        return (prediction - target) * (prediction - target);
      }));
  add("AbsoluteErrorLoss", elementLoss(false, [](float prediction, float target, float& gradient) {
        gradient = prediction == target ? 0 : std::copysign(1.0F, prediction - target);
        return std::abs(prediction - target);
      }));
}

}  // namespace gw
