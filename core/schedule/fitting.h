#pragma once

#include "core/base/progress.h"
#include "core/schedule/schedule_set.h"

namespace gw {

struct ScheduleFit {
  Schedule schedule;
  /// Over the points that it was fitted to, as shares of the highest of them.
  double typicalError = 0;
  double largestError = 0;

  ScheduleFit(Schedule fitted, std::span<const SchedulePoint> points);
  /// "off by 1.2% of the peak, and at most 4%", or "exact"
  std::string errorText() const;
};

/// What a schedule is fitted by: the points of a map with many, since that is a log, and otherwise its values
/// over the run.
std::vector<SchedulePoint> pointsToFit(const Schedule& schedule, const TrainingRun& run);

/// Each of the libraries' kinds as close as it gets to points at ascending positions, the closest first. Of
/// kinds that are about as close, those of the family and the simpler ones come first. The result depends on
/// nothing else.
std::vector<ScheduleFit> closestKinds(std::span<const SchedulePoint> points, ScheduleUnit unit,
                                      ScheduleKind::Family preferred = ScheduleKind::Family::PyTorch,
                                      const Progress& progress = {});

/// The fewest steps that miss none of the points by more than that share of the highest.
Schedule mapThrough(std::span<const SchedulePoint> points, ScheduleUnit unit, double tolerance);

/// Lines through few of the points, which miss none by more than that share of the highest.
Schedule keyframesThrough(std::span<const SchedulePoint> points, ScheduleUnit unit, double tolerance);

}  // namespace gw
