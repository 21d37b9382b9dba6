#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

void inferLoss(Inference& op) {
  op.setShape(1, op.shapeOfRank(0, 2));
  if (op.text("reduction") == "none") return op.setShape(0, op.shape(1));
  op.setShape(0, Dims());
}

Step negativeLogLikelihood(const Preparation& node, bool takesScores) {
  const auto* given = node.find<std::int64_t>("ignore_index");
  const std::optional<std::int64_t> ignored = given ? std::optional(*given) : std::nullopt;
  const std::string reduction = node.text("reduction");
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor logProbabilities =
        takesScores ? compose("LogSoftmax", {compose.input(0)}, {{"axis", std::int64_t{1}}}) : op.input(0);
    compose.finish(1, logProbabilities);
    const auto [outer, classCount, inner] = splitAt(logProbabilities.shape(), 1);
    const Widened<double> scores(logProbabilities);
    const Ints targets = toVector<std::int64_t>(op.input(1).reshaped({outer, inner}));
    const std::vector<double> weights =
        op.has(2) ? toVector<double>(op.input(2).reshaped({classCount})) : std::vector<double>(classCount, 1);
    std::vector<double> losses(targets.size());
    double total = 0;
    double totalWeight = 0;
    for (std::int64_t index = 0; index < std::ssize(targets); ++index) {
      const std::int64_t target = targets[index];
      if (target == ignored) continue;
      if (target < 0 || target >= classCount)
        fail("the class {} is out of range for {} classes", target, classCount);
      losses[index] =
          -scores[(index / inner * classCount + target) * inner + index % inner] * weights[target];
      total += losses[index];
      totalWeight += weights[target];
    }
    compose.finish(0, reduction == "none" ? Tensor::list(losses)
                                          : Tensor::scalar(reduction == "sum" ? total : total / totalWeight));
  };
}

}  // namespace

void addLosses(OperatorRegistry& ops) {
  const Family losses{ops,
                      {.bases = {&classes::kReduction},
                       .inputs = "x targets weights?",
                       .attributes = "reduction = 'mean', ignore_index: int?",
                       .shapeRule = inferLoss}};
  losses.add("NegativeLogLikelihoodLoss", {12, 13, 22},
             {.kernel = [](const Preparation& node) { return negativeLogLikelihood(node, false); }});
  losses.add("SoftmaxCrossEntropyLoss", {12, 13},
             {.kernel = [](const Preparation& node) { return negativeLogLikelihood(node, true); }});
}

}  // namespace gw
