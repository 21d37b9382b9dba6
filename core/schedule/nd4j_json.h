#pragma once

#include "core/base/progress.h"
#include "core/schedule/schedule_set.h"

namespace gw {

/// Whether ND4J has a class for it that it can also read from JSON.
bool hasNd4jJson(const Schedule& schedule);
/// Whether the kind's class in ND4J takes a ScheduleType.
bool takesScheduleType(const ScheduleKind& kind);

/// As ND4J writes it, but with a map's positions in order. Without a class of its own in ND4J, it is written
/// as a MapSchedule that is exact over the run.
std::string formatNd4jSchedule(const Schedule& schedule, const TrainingRun& run,
                               const Progress& progress = {});

}  // namespace gw
