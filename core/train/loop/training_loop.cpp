#include "core/train/loop/training_loop.h"

#include "core/train/loop/updater.h"

namespace gw {

TrainingLoop::TrainingLoop(const std::shared_ptr<const TrainingTask>& task, ScheduleSet schedules,
                           LoopOptions options, const Checkpoint* resumed)
    : SteeredRun({std::move(schedules), task->run(), updaterNamed(task->settings.updater).defaults,
                  resumed ? resumed->pastSchedules : std::vector<SteeredSchedules::Stretch>()},
                 std::move(options)),
      trainer_(task, this->options().transports),
      fingerprint_(resumed || !this->options().checkpointFile.empty() ? task->data->fingerprint() : 0) {
  if (resumed) resume(*resumed);
}

void TrainingLoop::resume(const Checkpoint& checkpoint) {
  const TrainingSettings& now = task().settings;
  const TrainingSettings& then = checkpoint.settings;
  if (now.batch != then.batch || now.validation != then.validation || now.standardizes != then.standardizes ||
      &updaterNamed(now.updater) != &updaterNamed(then.updater)) {
    failUsage(
        "a run resumes with the batch size, validation share, standardizing and updater that it started "
        "with");
  }
  checkpoint.requireData(*task().data, fingerprint_);
  explainFailure([&] { return "resuming " + checkpoint.modelName; },
                 [&] { trainer_.restore(checkpoint.steps, checkpoint.arrays); });
  resumeAt(checkpoint.steps, checkpoint.history);
  lastGood_ = std::make_shared<const Checkpoint>(checkpoint);
}

StepMetrics TrainingLoop::takeStep(const StepRates& rates, const Progress& progress) {
  if (!lastGood_) keepCheckpoint();
  std::shared_ptr<const Checkpoint> candidate = isCheckpointDue(task().trainedCount()) ? snapshot() : nullptr;
  StepMetrics metrics = trainer_.step(rates, progress);
  if (candidate) keep(std::move(candidate));
  if (trainer_.stepsDone() % run().iterationsPerEpoch() == 0 && !task().validationSamples.empty())
    metrics.validation = trainer_.evaluate(task().validationSamples, progress);
  return metrics;
}

std::shared_ptr<const Checkpoint> TrainingLoop::snapshot() {
  return std::make_shared<const Checkpoint>(Checkpoint{
      task().opened, options().modelName, task().data->source, fingerprint_, task().settings, stepsDone(),
      schedules().set(), schedules().past(), history(), trainer_.workers().snapshot()});
}

void TrainingLoop::keep(std::shared_ptr<const Checkpoint> checkpoint) {
  lastGood_ = std::move(checkpoint);
  noteCheckpoint();
  if (!options().checkpointFile.empty() && options().writesFiles())
    saveCheckpoint(*lastGood_, options().checkpointFile);
}

}  // namespace gw
