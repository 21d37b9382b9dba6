#pragma once

#include "core/schedule/schedule_set.h"

namespace gw {

/// Well-known schedules, fitted to a run.
std::vector<NamedSchedule> schedulePresets(const TrainingRun& run);

/// A map schedule with a short warm-up and three drops.
ScheduleSet starterSet();

}  // namespace gw
