#include "core/ops/families/compose.h"
#include "core/ops/families/families.h"
#include "core/ops/families/numeric.h"
#include "core/ops/inference.h"

namespace gw {
namespace {

void inferLoss(Inference& op) {
  op.setShape(1, op.shapeOfRank(0, 2));
  if (op.node().text("reduction", "mean") == "none") return op.setShape(0, op.shape(1));
  op.setShape(0, Dims());
}

void negativeLogLikelihood(Execution& op, const Tensor& logProbabilities) {
  const auto [outer, classCount, inner] = splitAt(logProbabilities.shape(), 1);
  const Widened<double> scores(logProbabilities);
  const Ints targets = toVector<std::int64_t>(op.input(1).reshaped({outer, inner}));
  const std::vector<double> weights =
      op.has(2) ? toVector<double>(op.input(2).reshaped({classCount})) : std::vector<double>(classCount, 1);
  const auto* ignored = op.node().attribute<std::int64_t>("ignore_index");
  std::vector<double> losses(targets.size());
  double total = 0;
  double totalWeight = 0;
  for (std::int64_t index = 0; index < std::ssize(targets); ++index) {
    const std::int64_t target = targets[index];
    if (ignored && target == *ignored) continue;
    if (target < 0 || target >= classCount)
      fail("the class {} is out of range for {} classes", target, classCount);
    losses[index] = -scores[(index / inner * classCount + target) * inner + index % inner] * weights[target];
    total += losses[index];
    totalWeight += weights[target];
  }
  const std::string reduction = op.node().text("reduction", "mean");
  Compose(op).finish(0, reduction == "none"
                            ? Tensor::list(losses)
                            : Tensor::scalar(reduction == "sum" ? total : total / totalWeight));
}

void softmaxCrossEntropy(Execution& op) {
  const Compose compose(op);
  const Tensor logProbabilities = compose("LogSoftmax", {compose.input(0)}, {{"axis", std::int64_t{1}}});
  negativeLogLikelihood(op, logProbabilities);
  compose.finish(1, logProbabilities);
}

}  // namespace

void addLosses(OperatorRegistry& ops) {
  ops.add(
      {"NegativeLogLikelihoodLoss", {12, 13, 22}, {&classes::kReduction}, 2, inferLoss, [](Execution& op) {
         negativeLogLikelihood(op, op.input(0));
       }});
  ops.add({"SoftmaxCrossEntropyLoss", {12, 13}, {&classes::kReduction}, 2, inferLoss, softmaxCrossEntropy});
}

}  // namespace gw
