#include "core/train/loop/steered_run.h"

namespace gw {

StepMetrics SteeredRun::advance(const Progress& progress) {
  StepMetrics metrics = takeStep(schedules_.take(steps_), progress);
  if (!metrics_ && !options_.metricsFile.empty() && options_.writesFiles())
    metrics_.emplace(options_.metricsFile, std::ssize(metrics.workers), steps_);
  metrics.epoch = steps_ / run().iterationsPerEpoch() + 1;
  metrics.step = ++steps_;
  secondsSinceCheckpoint_ += metrics.workers.front().seconds;
  history_.add(metrics);
  if (metrics_) metrics_->write(metrics, hasLostPatience() ? steps_ : run().steps);
  return metrics;
}

void SteeredRun::resumeAt(std::int64_t steps, RunHistory history) {
  checkpointStep_ = steps_ = steps;
  history_ = std::move(history);
}

bool SteeredRun::isCheckpointDue(std::int64_t weights) const {
  constexpr double kWeightsPerSecond = 2e5;
  if (!checkpointStep_ || checkpointStep_ == steps_) return !checkpointStep_;
  if (options_.checkpointEvery > 0) return steps_ % options_.checkpointEvery == 0;
  const bool endsEpoch = steps_ % run().iterationsPerEpoch() == 0;
  return secondsSinceCheckpoint_ >= (endsEpoch ? 1 : 10) + static_cast<double>(weights) / kWeightsPerSecond;
}

void SteeredRun::noteCheckpoint() {
  checkpointStep_ = steps_;
  secondsSinceCheckpoint_ = 0;
  if (metrics_) metrics_->flush();
}

}  // namespace gw
