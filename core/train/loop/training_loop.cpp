#include "core/train/loop/training_loop.h"

#include "core/train/loop/updater.h"
#include "core/train/server/network_drivers.h"

namespace gw {

TrainingLoop::TrainingLoop(const std::shared_ptr<const TrainingTask>& task, ScheduleSet schedules,
                           LoopOptions options, const Checkpoint* resumed)
    : SteeredRun({std::move(schedules), task->run(), updaterNamed(task->settings.updater).defaults,
                  resumed ? resumed->pastSchedules : std::vector<SteeredSchedules::Stretch>(),
                  resumed ? resumed->plateau : Plateau()},
                 std::move(options)),
      trainer_(task, this->options().transports) {
  if (updaterNamed(task->settings.updater).usesMomentum() && !task->settings.followsVersion1)
    this->schedules().letMomentumCycle();
  if (resumed) resume(*resumed);
}

/// It takes reading all the data, so it is found only for a checkpoint's file.
std::uint64_t TrainingLoop::fingerprint() {
  if (!fingerprint_) fingerprint_ = task().data->fingerprint();
  return *fingerprint_;
}

bool TrainingLoop::hasLostPatience() const {
  const std::int64_t patience = task().settings.patience;
  return patience > 0 && history().best &&
         (stepsDone() - history().best->step) / run().iterationsPerEpoch() >= patience;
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
  checkpoint.requireData(*task().data, fingerprint());
  explainFailure([&] { return "resuming " + checkpoint.modelName; },
                 [&] { trainer_.restore(checkpoint.steps, checkpoint.arrays); });
  resumeAt(checkpoint.steps, checkpoint.history);
  bestWeights_ = checkpoint.bestWeights;
  lastGood_ = std::make_shared<const Checkpoint>(checkpoint);
}

StepMetrics TrainingLoop::takeStep(const StepRates& rates, const Progress& progress) {
  if (!lastGood_) keepCheckpoint();
  std::shared_ptr<const Checkpoint> candidate = isCheckpointDue(task().trainedCount()) ? snapshot() : nullptr;
  StepMetrics metrics = trainer_.step(rates, progress);
  if (candidate) keep(std::move(candidate));
  if (trainer_.stepsDone() % run().iterationsPerEpoch() == 0 && !task().validationSamples.empty()) {
    metrics.validation = trainer_.evaluate(task().validationSamples, progress);
    noteValidation(*metrics.validation);
  }
  return metrics;
}

void TrainingLoop::noteValidation(const Evaluation& score) {
  schedules().noteEpoch(score.loss, trainer_.stepsDone(), task().settings.plateau);
  if (!history().isBeatenBy(score)) return;
  const NamedTensors live = weightsIn(trainer_.workers().firstStorage().arrays());
  NamedTensors copies;
  for (const std::vector<Trainable>* changing : {&task().trained, &task().followed}) {
    for (const Trainable& trainable : *changing) {
      const Tensor& weight = live.at(trainable.name);
      copies[trainable.name] = Tensor::copyOf(weight.type(), weight.shape(), weight.bytes());
    }
  }
  bestWeights_ = std::make_shared<const NamedTensors>(std::move(copies));
}

std::shared_ptr<const Checkpoint> TrainingLoop::snapshot() {
  return std::make_shared<const Checkpoint>(Checkpoint{
      task().opened, options().modelName, task().data->source,
      fingerprint_ || !options().checkpointFile.empty() ? fingerprint() : 0, task().settings, stepsDone(),
      schedules().set(), schedules().past(), history(), trainer_.workers().snapshot(isFinished()),
      bestWeights_, schedules().plateau(), options().runId});
}

void TrainingLoop::keep(std::shared_ptr<const Checkpoint> checkpoint) {
  lastGood_ = std::move(checkpoint);
  noteCheckpoint();
  if (!options().checkpointFile.empty() && options().writesFiles())
    saveCheckpoint(*lastGood_, options().checkpointFile);
}

}  // namespace gw
