#include "ui/train/run_record.h"

#include "core/train/loop/updater.h"
#include "ui/common/text.h"

namespace gw {

using End = StoredRun::End;

StoredRun RunRecord::stored() const {
  const End early = state == RunState::Diverged ? End::Diverged : End::Stopped;
  const Checkpoint* lagging = state == RunState::Running ? readings.checkpoint.get() : nullptr;
  return {.id = id,
          .name = name.toStdString(),
          .end = state == RunState::Finished ? End::Finished : early,
          .isShown = isShown,
          .steps = lagging ? lagging->steps : readings.latest.step,
          .totalSteps = readings.totalSteps,
          .history = lagging ? lagging->history : readings.history,
          .validation = lagging ? std::nullopt : readings.validation,
          .classNames = classNames,
          .stepsPerEpoch = stepsPerEpoch,
          .facts = facts,
          .checkpoint = readings.checkpoint,
          .vectors = readings.vectors,
          .resultFile = resultFile,
          .dataPath = dataPath};
}

RunRecord RunRecord::of(const StoredRun& run) {
  const RunState early = run.end == End::Diverged ? RunState::Diverged : RunState::Stopped;
  RunRecord record{.name = qt(run.name),
                   .state = run.end == End::Finished ? RunState::Finished : early,
                   .isShown = run.isShown,
                   .readings = {.history = run.history,
                                .latest = {.step = run.steps},
                                .totalSteps = run.totalSteps,
                                .validation = run.validation,
                                .checkpoint = run.checkpoint,
                                .vectors = run.vectors},
                   .classNames = run.classNames,
                   .id = run.id,
                   .resultFile = run.resultFile,
                   .dataPath = run.dataPath,
                   .stepsPerEpoch = run.stepsPerEpoch,
                   .facts = run.facts};
  if (const Checkpoint* checkpoint = run.checkpoint.get()) {
    record.readings.schedules.emplace(checkpoint->schedules, checkpoint->schedules.run,
                                      updaterNamed(checkpoint->settings.updater).defaults,
                                      checkpoint->pastSchedules, checkpoint->plateau);
    if (record.facts.empty()) record.facts = factsOf(*checkpoint);
    record.stepsPerEpoch = checkpoint->schedules.run.iterationsPerEpoch();
  }
  return record;
}

}  // namespace gw
