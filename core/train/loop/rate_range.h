#pragma once

#include "core/train/loop/metrics.h"
#include "core/train/task/task.h"

namespace gw {

/// How the loss answers a learning rate that grows with every step.
struct RangeTest {
  /// The smoothed loss over the rate.
  std::vector<BoundedSeries::Point> losses;
  /// A tenth of the rate at the lowest loss. Nothing if the loss never fell clearly.
  std::optional<double> suggestedRate;
};

/// From the task's initial weights, until the loss has blown up.
RangeTest runRangeTest(const std::shared_ptr<const TrainingTask>& task, const Progress& progress = {});

/// Keyframes: a warm-up over the first tenth of the run, then a cosine down to a hundredth of the peak.
Schedule warmUpAndCosine(double peak, const TrainingRun& run);

}  // namespace gw
