#pragma once

#include "core/train/loop/metrics.h"
#include "core/train/server/worker_group.h"
#include "core/train/task/task.h"

namespace gw {

/// Takes a task's steps, by sending its workers a message for each. The batches follow from the seed and the
/// step alone, so the workers' storage is all the state there is.
class Trainer {
 public:
  /// Without transports, the task's workers are threads of this process.
  explicit Trainer(std::shared_ptr<const TrainingTask> task, const Transports& transports = {});

  const TrainingTask& task() const { return *task_; }
  WorkerGroup& workers() { return workers_; }
  std::int64_t stepsDone() const { return steps_; }

  /// Throws a Divergence if a number is not finite, after which it is of no further use.
  StepMetrics step(const StepRates& rates, const Progress& progress = {});
  Evaluation evaluate(std::span<const std::int64_t> samples, const Progress& progress = {});

  void restore(std::int64_t steps, const NamedTensors& arrays);
  Model trainedModel() const;

 private:
  std::span<const std::int64_t> nextBatch();

  std::shared_ptr<const TrainingTask> task_;
  WorkerGroup workers_;
  std::int64_t steps_ = 0;
  /// The training samples in the order of one epoch.
  Ints order_;
  std::int64_t orderedEpoch_ = -1;
};

}  // namespace gw
