#pragma once

#include "core/schedule/schedule.h"

namespace gw {

/// What stands out in a curve, as first guesses for the parameters of a schedule that is to follow it.
struct CurveFeatures {
  /// At least two, at ascending positions.
  explicit CurveFeatures(std::span<const SchedulePoint> points);

  /// Only some of them suit any one parameter of that type.
  std::vector<double> guessesFor(const Parameter& parameter) const;

  double peak = 0;
  double length = 0;
  /// Few enough to try many schedules on, with the corners among them.
  std::vector<SchedulePoint> sample;
  /// Where it falls at once.
  std::vector<SchedulePoint> drops;

 private:
  void findDrops(std::span<const SchedulePoint> points);

  std::vector<double> levels_;
  std::vector<double> lengths_;
  std::vector<double> ratios_;
};

}  // namespace gw
