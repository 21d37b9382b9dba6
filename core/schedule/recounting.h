#pragma once

#include "core/schedule/schedule_set.h"

namespace gw {

/// The same curve by the other counter. Notes say what had to be rounded. Throws if the run's epochs are not
/// known.
Schedule countedIn(ScheduleUnit unit, const Schedule& schedule, const TrainingRun& run, Notes& notes);

/// It holds its first value until that position, and then runs its course.
Schedule startedAt(std::int64_t position, const Schedule& schedule);

/// What `startedAt` was given, if it made this schedule for that position.
std::optional<Schedule> withoutStartAt(std::int64_t position, const Schedule& schedule);

}  // namespace gw
