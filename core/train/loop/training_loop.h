#pragma once

#include "core/train/loop/checkpoint.h"
#include "core/train/loop/steered_run.h"
#include "core/train/loop/trainer.h"

namespace gw {

/// A network's run from its first step to its last, with validation and checkpoints around a Trainer.
class TrainingLoop : public SteeredRun {
 public:
  /// Throws if the checkpoint is of another model or other data, or its batches would be other ones.
  TrainingLoop(const std::shared_ptr<const TrainingTask>& task, ScheduleSet schedules,
               LoopOptions options = {}, const Checkpoint* resumed = nullptr);

  const TrainingTask& task() const { return trainer_.task(); }

  void keepCheckpoint() override { keep(snapshot()); }
  /// The newest from which a further step succeeded, or that was asked for. Null before the first step.
  const std::shared_ptr<const Checkpoint>& lastGood() const { return lastGood_; }

 private:
  StepMetrics takeStep(const StepRates& rates, const Progress& progress) override;
  bool hasLostPatience() const override;
  void resume(const Checkpoint& checkpoint);
  void noteValidation(const Evaluation& score);
  std::uint64_t fingerprint();
  std::shared_ptr<const Checkpoint> snapshot();
  void keep(std::shared_ptr<const Checkpoint> checkpoint);

  Trainer trainer_;
  std::optional<std::uint64_t> fingerprint_;
  std::shared_ptr<const NamedTensors> bestWeights_;
  std::shared_ptr<const Checkpoint> lastGood_;
};

}  // namespace gw
