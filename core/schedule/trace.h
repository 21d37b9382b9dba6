#pragma once

#include "core/schedule/schedule_set.h"

namespace gw {

struct TracePoint {
  double iteration;
  double value;
};

/// The line to draw between two iterations. Its size follows the columns, not the run's length. Where single
/// positions are wide enough to be seen, it is a staircase.
std::vector<TracePoint> trace(const Schedule& schedule, const TrainingRun& run, double from, double to,
                              int columns);

/// What would surprise someone who trained with it. Positions are in the schedule's unit. Negative and
/// non-finite values are looked for at every point and handle, and at some thousands of positions between
/// them.
std::vector<ScheduleWarning> warningsOf(const Schedule& schedule, const TrainingRun& run);

}  // namespace gw
