#include "core/schedule/schedule.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {
namespace {

bool isSame(double a, double b) {
  return a == b || (std::isnan(a) && std::isnan(b));
}

void requireValid(const ScheduleKind& kind, const Parameter& parameter, double number) {
  if (std::isnan(number) && parameter.isOptional()) return;
  if (parameter.isWhole() && (number != std::floor(number) || std::abs(number) > kLastPosition))
    fail("{} must be a whole number up to {}, not {}", parameter.name, formatCount(INT32_MAX),
         formatNumber(number));
  if (parameter.name == "cycleLength" && number == 0) fail("cycleLength cannot be 0");
  // ND4J takes any number, so for its kinds the range only guides dragging.
  if (kind.family == ScheduleKind::Family::Nd4j) return;
  if (!std::isfinite(number)) fail("{} must be a finite number", parameter.name);
  if (number < parameter.least) fail("{} cannot be as low as {}", parameter.name, formatNumber(number));
  if (number > parameter.most) fail("{} cannot be above {}", parameter.name, formatNumber(parameter.most));
}

std::shared_ptr<const std::vector<SchedulePoint>> checkedPoints(const ScheduleKind& kind,
                                                                std::vector<SchedulePoint> points) {
  if (std::ssize(points) > Schedule::kMostPoints)
    fail("there are more than {}", formatCount(Schedule::kMostPoints, "point"));
  if (kind.points == ScheduleKind::Points::None && !points.empty()) fail("a {} has no points", kind.name);
  if (!std::ranges::is_sorted(points, {}, &SchedulePoint::position))
    std::ranges::stable_sort(points, {}, &SchedulePoint::position);
  for (SchedulePoint& point : points) {
    if (kind.points != ScheduleKind::Points::Keyframes) point.easing = Easing::Step;
    if (!kind.hasPointValues()) point.value = 0;
  }
  if (kind.hasPointValues()) {
    const auto repeated = std::ranges::adjacent_find(points, {}, &SchedulePoint::position);
    if (repeated != points.end()) fail("there are two points at position {}", repeated->position);
    if (!std::ranges::binary_search(points, 0, {}, &SchedulePoint::position))
      fail("the schedule needs a point at position 0");
  } else if (!points.empty() && points.front().position < 0) {
    fail("the milestone {} is negative", points.front().position);
  }
  return std::make_shared<const std::vector<SchedulePoint>>(std::move(points));
}

}  // namespace

bool SchedulePoint::operator==(const SchedulePoint& other) const {
  return position == other.position && easing == other.easing && isSame(value, other.value);
}

Schedule::Schedule(const ScheduleKind& kind, std::vector<double> numbers, std::vector<SchedulePoint> points,
                   std::vector<Schedule> parts)
    : kind_(&kind),
      numbers_(std::move(numbers)),
      points_(checkedPoints(kind, std::move(points))),
      parts_(std::move(parts)) {
  if (numbers_.size() != kind.parameters.size())
    fail("a {} takes {} numbers", kind.name, kind.parameters.size());
  for (std::size_t index = 0; index < numbers_.size(); ++index)
    requireValid(kind, kind.parameters[index], numbers_[index]);
  const std::int64_t wanted = kind.parts == ScheduleKind::Parts::BetweenMilestones
                                  ? std::ssize(*points_) + 1
                                  : (kind.parts == ScheduleKind::Parts::One ? 1 : 0);
  if (kind.parts == ScheduleKind::Parts::Several && parts_.empty()) fail("a {} needs parts", kind.name);
  if (kind.parts != ScheduleKind::Parts::Several && std::ssize(parts_) != wanted)
    fail("this {} needs {}, not {}", kind.name, formatCount(wanted, "part"), parts_.size());
  if (depth() > kDeepestNesting) fail("schedules nest more than {} deep", kDeepestNesting);
  for (Schedule& part : parts_) part.unit_ = ScheduleUnit::Iteration;
}

Schedule Schedule::map(ScheduleUnit unit, std::vector<SchedulePoint> points) {
  return Schedule(scheduleKinds().front(), {}, std::move(points)).withUnit(unit);
}

int Schedule::depth() const {
  int deepest = 0;
  for (const Schedule& part : parts_) deepest = std::max(deepest, part.depth() + 1);
  return deepest;
}

const Schedule* Schedule::partAt(const PartPath& path) const {
  const Schedule* part = this;
  for (const std::size_t index : path) {
    if (index >= part->parts_.size()) return nullptr;
    part = &part->parts_[index];
  }
  return part;
}

bool Schedule::has(const std::function<bool(const Schedule&)>& test) const {
  return test(*this) || std::ranges::any_of(parts_, [&](const Schedule& part) { return part.has(test); });
}

std::size_t Schedule::pointsUpTo(double position) const {
  return std::ranges::upper_bound(points(), position, {},
                                  [](const SchedulePoint& point) { return 1.0 * point.position; }) -
         points().begin();
}

std::size_t Schedule::pointAt(double position) const {
  const std::size_t count = pointsUpTo(position);
  if (count == 0) fail("the schedule has no value at position {}", position);
  return count - 1;
}

double Schedule::valueAt(std::int64_t iteration, std::int64_t epoch) const {
  if (unit_ == ScheduleUnit::Iteration) return valueAt(static_cast<double>(iteration));
  return kind_->valueByEpoch
             ? kind_->valueByEpoch(*this, static_cast<double>(iteration), static_cast<double>(epoch))
             : valueAt(static_cast<double>(epoch));
}

std::optional<double> Schedule::momentumAt(double position) const {
  if (kind_->parts == ScheduleKind::Parts::BetweenMilestones) {
    const std::size_t part = pointsUpTo(position);
    return parts_[part].momentumAt(position - kind_->spanOfPart(*this, part).first);
  }
  std::optional<double> ofLastPart;
  for (const Schedule& part : parts_) {
    if (kind_->parts == ScheduleKind::Parts::Several && part.momentumAt(position))
      ofLastPart = part.momentumAt(position);
  }
  if (ofLastPart) return ofLastPart;
  if (!kind_->momentum || number("cycle_momentum") == 0) return std::nullopt;
  return kind_->momentum(*this, position);
}

Schedule Schedule::withUnit(ScheduleUnit unit) const {
  Schedule changed = *this;
  changed.unit_ = unit;
  return changed;
}

Schedule Schedule::withNumber(std::size_t index, double number) const {
  requireValid(*kind_, kind_->parameters.at(index), number);
  Schedule changed = *this;
  changed.numbers_[index] = number;
  return changed;
}

Schedule Schedule::withPoints(std::vector<SchedulePoint> points) const {
  return Schedule(*kind_, numbers_, std::move(points), parts_).withUnit(unit_);
}

Schedule Schedule::withPart(const PartPath& path, const Schedule& part) const {
  if (path.empty()) return part.withUnit(unit_);
  std::vector<Schedule> parts = parts_;
  parts.at(path.front()) = parts_.at(path.front()).withPart({path.begin() + 1, path.end()}, part);
  return Schedule(*kind_, numbers_, points(), std::move(parts)).withUnit(unit_);
}

bool Schedule::operator==(const Schedule& other) const {
  return kind_ == other.kind_ && unit_ == other.unit_ &&
         std::ranges::equal(numbers_, other.numbers_, isSame) &&
         (points_ == other.points_ || points() == other.points()) && parts_ == other.parts_;
}

std::int32_t toPosition(double number) {
  if (number != std::floor(number)) fail("the position {} is not a whole number", formatNumber(number));
  if (std::abs(number) > kLastPosition)
    fail("the position {:.0f} is beyond ND4J's limit of {}", number, INT32_MAX);
  return static_cast<std::int32_t>(number);
}

}  // namespace gw
