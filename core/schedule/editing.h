#pragma once

#include "core/base/progress.h"
#include "core/schedule/schedule_set.h"

namespace gw {

/// The highest of its handles within that length, rounded; a usual rate if none is above zero.
double peakOf(const Schedule& schedule, double length);

/// A typical schedule of that kind. A kind with parts gets `inner` as its first.
Schedule exampleOf(const ScheduleKind& kind, double length, double peak,
                   const std::optional<Schedule>& inner = std::nullopt);

/// As close to the schedule as the kind makes sense: its points, its first part, or else its peak and length.
Schedule withKind(const Schedule& schedule, const ScheduleKind& kind, double length);

/// The same shape over `factor` times as many positions. Of points that come to share a position, the last
/// stays.
Schedule stretched(const Schedule& schedule, double factor);

/// The same shape, `factor` times as high.
Schedule scaledBy(const Schedule& schedule, double factor);

/// The fewest steps that stay within `tolerance` of each value of the run, as a share of that value.
Schedule toMapSchedule(const Schedule& schedule, const TrainingRun& run, double tolerance = 0,
                       const Progress& progress = {});

/// For a kind with points. In a sequence, the part that was running starts again there.
Schedule withPointAdded(const Schedule& schedule, SchedulePoint point);
/// The point at 0 stays. In a sequence, each takes the part that it starts with it.
Schedule withoutPoints(const Schedule& schedule, const std::vector<std::size_t>& indices);
/// New points take the place of old ones at their positions.
Schedule withPointsMerged(const Schedule& schedule, std::vector<SchedulePoint> points);

/// Enough positions to show all of its features.
std::int64_t naturalLength(const Schedule& schedule);

}  // namespace gw
