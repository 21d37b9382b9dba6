#include "core/schedule/map_schedule.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/error.h"

namespace gw {

bool SchedulePoint::operator==(const SchedulePoint& other) const {
  return position == other.position &&
         (value == other.value || (std::isnan(value) && std::isnan(other.value)));
}

MapSchedule::MapSchedule(ScheduleUnit unit, std::vector<SchedulePoint> points)
    : unit_(unit), points_(std::move(points)) {
  std::ranges::sort(points_, {}, &SchedulePoint::position);
  const auto repeated = std::ranges::adjacent_find(points_, {}, &SchedulePoint::position);
  if (repeated != points_.end()) fail("there are two points at position {}", repeated->position);
  if (!std::ranges::binary_search(points_, 0, {}, &SchedulePoint::position)) {
    fail("a map schedule needs a point at position 0");
  }
}

std::size_t MapSchedule::indexAt(std::int32_t position) const {
  const auto after = std::ranges::upper_bound(points_, position, {}, &SchedulePoint::position);
  if (after == points_.begin()) fail("the schedule has no value at position {}", position);
  return after - points_.begin() - 1;
}

double MapSchedule::valueAt(std::int32_t iteration, std::int32_t epoch) const {
  return points_[indexAt(unit_ == ScheduleUnit::Iteration ? iteration : epoch)].value;
}

MapSchedule MapSchedule::withUnit(ScheduleUnit unit) const {
  return {unit, points_};
}

MapSchedule MapSchedule::withPoint(SchedulePoint point) const {
  std::vector<SchedulePoint> points = points_;
  points.push_back(point);
  return {unit_, std::move(points)};
}

MapSchedule MapSchedule::withoutPoint(std::size_t index) const {
  std::vector<SchedulePoint> points = points_;
  points.erase(points.begin() + static_cast<std::ptrdiff_t>(index));
  return {unit_, std::move(points)};
}

MapSchedule MapSchedule::withPointChanged(std::size_t index, SchedulePoint point) const {
  std::vector<SchedulePoint> points = points_;
  points.at(index) = point;
  return {unit_, std::move(points)};
}

std::int32_t MapSchedule::reachablePosition(std::size_t index, double wish) const {
  using Limits = std::numeric_limits<std::int32_t>;
  if (points_.at(index).position == 0) return 0;
  const double least = index == 0 ? Limits::min() : points_[index - 1].position + 1;
  const double most = index + 1 == points_.size() ? Limits::max() : points_[index + 1].position - 1;
  return static_cast<std::int32_t>(std::clamp(std::round(wish), least, most));
}

MapSchedule starterSchedule() {
  return {ScheduleUnit::Iteration,
          {{0, 0.02}, {100, 0.06}, {200, 0.1}, {900, 0.05}, {1400, 0.02}, {1800, 0.005}}};
}

}  // namespace gw
