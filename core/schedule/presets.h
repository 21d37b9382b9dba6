#pragma once

#include "core/schedule/schedule_set.h"

namespace gw {

/// Well-known schedules, fitted to a run.
std::vector<NamedSchedule> schedulePresets(const TrainingRun& run);

/// One of them, as high as the shown schedules of its role. It counts what `unit` says if the run's epochs
/// are not known.
NamedSchedule presetFor(const ScheduleSet& set, std::size_t index, ScheduleUnit unit);

/// A map schedule with a short warm-up and three drops.
ScheduleSet starterSet(const TrainingRun& run = {.datasetSize = 0});

}  // namespace gw
