#pragma once

#include <cstdint>
#include <vector>

namespace gw {

/// Which counter a schedule follows.
enum class ScheduleUnit : std::uint8_t { Iteration, Epoch };

struct SchedulePoint {
  std::int32_t position = 0;
  double value = 0;

  /// Unlike ==, this finds a NaN equal to itself, so that an untouched schedule never counts as edited.
  bool operator==(const SchedulePoint& other) const;
};

/// ND4J's MapSchedule: the value at the greatest position that is not after the counter.
/// It always has a point at position 0. Edits return a new schedule, and throw if they would break a rule.
class MapSchedule {
 public:
  /// In any order. Throws if a position repeats or 0 is missing.
  MapSchedule(ScheduleUnit unit, std::vector<SchedulePoint> points);

  ScheduleUnit unit() const { return unit_; }

  /// By ascending position.
  const std::vector<SchedulePoint>& points() const { return points_; }

  /// The point in force at a position. Throws before the first one.
  std::size_t indexAt(std::int32_t position) const;
  double valueAt(std::int32_t iteration, std::int32_t epoch) const;

  MapSchedule withUnit(ScheduleUnit unit) const;
  MapSchedule withPoint(SchedulePoint point) const;
  MapSchedule withoutPoint(std::size_t index) const;
  MapSchedule withPointChanged(std::size_t index, SchedulePoint point) const;

  /// The nearest position to `wish` that a point can take without passing its neighbours or leaving 0.
  std::int32_t reachablePosition(std::size_t index, double wish) const;

  bool operator==(const MapSchedule&) const = default;

 private:
  ScheduleUnit unit_;
  std::vector<SchedulePoint> points_;
};

/// A short warm-up and three drops, for a new schedule to start from.
MapSchedule starterSchedule();

}  // namespace gw
