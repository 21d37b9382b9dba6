#include "core/base/stopwatch.h"
#include "core/train/server/network_drivers.h"
#include "core/train/task/batch_runner.h"
#include "core/train/task/sample_order.h"

namespace gw {
namespace {

class EvaluationDriver : public TrainingDriver {
 public:
  explicit EvaluationDriver(const TrainingTask& task) : task_(task) {}

  std::string_view messageType() const override { return EvaluationMessage::kType; }

  TrainingResult train(const TrainingMessage& message) override {
    const Stopwatch stopwatch;
    if (!runner_) runner_.emplace(task_, weightsIn(storage().arrays()), false);
    const std::span<const std::int64_t> all = dynamic_cast<const EvaluationMessage&>(message).samples;
    const std::span<const std::int64_t> own = partOf(all, transport().rank(), transport().size());
    const auto terms = static_cast<double>(std::max<std::int64_t>(task_.targets.termsIn(all), 1));
    const std::int64_t classes = std::ssize(task_.targets.classNames);
    const std::int64_t batch = ceilDivide(task_.settings.batch, transport().size());
    Totals totals{.confusion = std::vector<double>(classes * classes)};
    for (std::int64_t first = 0; first < std::ssize(own); first += batch) {
      runner_->run({.samples = own.subspan(first, std::min(batch, std::ssize(own) - first)),
                    .progress = message.progress},
                   [&](std::span<const BatchRunner::Slice> round) {
                     for (const BatchRunner::Slice& slice : round) {
                       totals.loss += slice.loss() / terms;
                       totals.squaredErrors += runner_->squaredErrorsOf(slice);
                       runner_->forEachGuess(slice, [&](std::int64_t truth, std::int64_t guess) {
                         totals.countGuess(truth, guess);
                         if (std::max(truth, guess) < classes) ++totals.confusion[truth * classes + guess];
                       });
                     }
                   });
    }
    return resultOverWorkers(message.key, std::move(totals), static_cast<double>(own.size()),
                             stopwatch.seconds());
  }

 private:
  const TrainingTask& task_;
  std::optional<BatchRunner> runner_;
};

}  // namespace

std::unique_ptr<TrainingDriver> makeEvaluationDriver(const TrainingTask& task) {
  return std::make_unique<EvaluationDriver>(task);
}

}  // namespace gw
