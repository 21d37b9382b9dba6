#include "core/schedule/editing.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/schedule/handles.h"

namespace gw {
namespace {

using Type = Parameter::Type;

double stretchedNumber(const Parameter& parameter, double number, double factor) {
  if (std::isnan(number)) return number;
  if (parameter.type == Type::Decay) return number > 0 ? std::pow(number, 1 / factor) : number;
  if (parameter.type == Type::Slope) return roundToDigits(number / factor, 12);
  if (parameter.type == Type::RealLength) return roundToDigits(number * factor, 12);
  return parameter.type == Type::Length
             ? std::max(std::round(number * factor), std::min(parameter.least, number))
             : number;
}

/// Zero if it has none.
double lengthOfFeatures(const Schedule& schedule) {
  const ScheduleKind& kind = schedule.kind();
  double length = schedule.points().empty() ? 0 : 1.2 * schedule.points().back().position + 1;
  for (const HandleRule& rule : kind.handles) {
    if (rule.across.empty()) continue;
    if (rule.isEnd) return std::ceil(rule.position(schedule, 0));
    // A first drop, period or warm-up leaves the rest to be seen.
    length = std::max(length, 4 * rule.position(schedule, 0));
  }
  for (std::size_t index = 0; index < schedule.parts().size() && !kind.period; ++index) {
    const auto [start, span] = kind.spanOfPart(schedule, index);
    if (!std::isfinite(span)) length = std::max(length, start + lengthOfFeatures(schedule.parts()[index]));
  }
  return length;
}

}  // namespace

double peakOf(const Schedule& schedule, double length) {
  double peak = 0;
  for (const Handle& handle : handlesOf(schedule, length, 0, length, length / 1000)) {
    if (std::isfinite(handle.value)) peak = std::max(peak, handle.value);
  }
  return peak > 0 ? roundToDigits(peak, 3) : kExamplePeak;
}

Schedule exampleOf(const ScheduleKind& kind, double length, double peak,
                   const std::optional<Schedule>& inner) {
  const auto scaled = [&](double level) { return roundToDigits(level * peak / kExamplePeak, 6); };
  std::vector<double> numbers;
  for (const Parameter& parameter : kind.parameters) {
    const double number = stretchedNumber(parameter, parameter.example, length / kExampleLength);
    const double slack = std::abs(1 - number) / 20;
    numbers.push_back(
        parameter.type == Type::Level
            ? scaled(number)
            : (parameter.type == Type::Decay ? roundestBetween(number - slack, number + slack) : number));
  }
  std::vector<SchedulePoint> points;
  if (kind.points == ScheduleKind::Points::Steps)
    points = {{0, 0.02}, {50, 0.06}, {100, 0.1}, {450, 0.05}, {700, 0.02}, {900, 0.005}};
  if (kind.points == ScheduleKind::Points::Keyframes)
    points = {{0, 0.01, Easing::Linear},
              {100, 0.1, Easing::Linear},
              {400, 0.1, Easing::Cosine},
              {1000, 0.005, Easing::Linear}};
  if (kind.points == ScheduleKind::Points::Milestones) points = {{500}};
  if (kind.points == ScheduleKind::Points::Milestones && kind.parts == ScheduleKind::Parts::None)
    points.push_back({800});
  for (SchedulePoint& point : points)
    point = {toPosition(std::ceil(point.position * length / kExampleLength)), scaled(point.value),
             point.easing};
  points.erase(std::ranges::unique(points, {}, &SchedulePoint::position).begin(), points.end());

  std::vector<Schedule> parts;
  const auto decayOver = [](double positions, double from) {
    return exampleOf(kindNamed("CosineAnnealingLR"), positions, from);
  };
  if (kind.parts != ScheduleKind::Parts::None) parts.push_back(inner.value_or(decayOver(length, peak)));
  if (kind.parts == ScheduleKind::Parts::BetweenMilestones) parts.push_back(decayOver(length / 2, peak / 2));
  if (kind.parts == ScheduleKind::Parts::Several)
    parts.emplace_back(kindNamed("LinearLR"), std::vector{peak, 0.1, 1.0, std::ceil(length / 10)});
  Schedule example(kind, std::move(numbers), std::move(points), parts);
  // A repeated part would otherwise show only its beginning.
  return kind.period && !parts.empty()
             ? example.withPart({0}, stretched(parts[0], kind.period(example) / length))
             : example;
}

Schedule withKind(const Schedule& schedule, const ScheduleKind& kind, double length) {
  if (&kind == &schedule.kind()) return schedule;
  if (kind.parts == ScheduleKind::Parts::None && !schedule.parts().empty() &&
      &schedule.parts()[0].kind() == &kind)
    return schedule.parts()[0].withUnit(schedule.unit());
  if (kind.hasPointValues() && schedule.kind().hasPointValues()) {
    std::vector<SchedulePoint> points = schedule.points();
    for (SchedulePoint& point : points) point.easing = Easing::Linear;
    return Schedule(kind, {}, std::move(points)).withUnit(schedule.unit());
  }
  return exampleOf(kind, length, peakOf(schedule, length), schedule).withUnit(schedule.unit());
}

Schedule stretched(const Schedule& schedule, double factor) {
  const ScheduleKind& kind = schedule.kind();
  std::vector<double> numbers = schedule.numbers();
  for (std::size_t index = 0; index < numbers.size(); ++index)
    numbers[index] = stretchedNumber(kind.parameters[index], numbers[index], factor);
  if (const std::optional<std::size_t> increment = kind.indexOf("increment")) numbers[*increment] /= factor;
  std::vector<SchedulePoint> points;
  for (SchedulePoint point : schedule.points()) {
    const std::int32_t position = toPosition(std::round(point.position * factor));
    // The value at the very start is kept.
    point.position = position == 0 ? std::clamp(point.position, -1, 1) : position;
    if (kind.hasPointValues() && !points.empty() && points.back().position == point.position)
      points.pop_back();
    points.push_back(point);
  }
  std::vector<Schedule> parts;
  parts.reserve(schedule.parts().size());
  for (const Schedule& part : schedule.parts()) parts.push_back(stretched(part, factor));
  return Schedule(kind, std::move(numbers), std::move(points), std::move(parts)).withUnit(schedule.unit());
}

Schedule scaledBy(const Schedule& schedule, double factor) {
  std::vector<double> numbers = schedule.numbers();
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    if (schedule.kind().parameters[index].type == Type::Level)
      numbers[index] = roundToDigits(numbers[index] * factor, 6);
  }
  std::vector<SchedulePoint> points = schedule.points();
  for (SchedulePoint& point : points) point.value = roundToDigits(point.value * factor, 6);
  std::vector<Schedule> parts = schedule.parts();
  for (Schedule& part : parts) part = scaledBy(part, factor);
  return Schedule(schedule.kind(), std::move(numbers), std::move(points), std::move(parts))
      .withUnit(schedule.unit());
}

Schedule toMapSchedule(const Schedule& schedule, const TrainingRun& run, double tolerance,
                       const Progress& progress) {
  if (std::isnan(tolerance) || tolerance < 0 || tolerance >= 1)
    fail("the tolerance must be from 0 to below 100%");
  const ScheduleUnit unit = schedule.followsIterations() ? ScheduleUnit::Iteration : ScheduleUnit::Epoch;
  const std::int64_t length = run.lengthIn(unit);
  std::vector<SchedulePoint> points;
  // The values that would do for every position of the last step.
  double low = 0;
  double high = 0;
  for (std::int32_t position = 0; position < length; ++position) {
    if (position % 65'536 == 0) progress.report(position / static_cast<double>(length));
    const double value = run.valueOf(schedule, position * run.iterationsPer(unit));
    const double slack = std::isfinite(value) ? std::abs(value) * tolerance : 0;
    if (!points.empty() &&
        ((value - slack <= high && value + slack >= low) || (std::isnan(value) && std::isnan(low)))) {
      low = std::max(low, value - slack);
      high = std::min(high, value + slack);
      continue;
    }
    if (!points.empty()) points.back().value = roundestBetween(low, high);
    if (std::ssize(points) == Schedule::kMostPoints)
      fail("the map would have more than {}; allow a larger tolerance",
           formatCount(Schedule::kMostPoints, "point"));
    points.push_back({position});
    low = value - slack;
    high = value + slack;
  }
  points.back().value = roundestBetween(low, high);
  return Schedule::map(unit, std::move(points));
}

Schedule withPointAdded(const Schedule& schedule, SchedulePoint point) {
  std::vector<SchedulePoint> points = schedule.points();
  std::vector<Schedule> parts = schedule.parts();
  const auto before = static_cast<std::ptrdiff_t>(schedule.pointsUpTo(point.position));
  if (before > 0) point.easing = points[before - 1].easing;
  points.insert(points.begin() + before, point);
  if (!parts.empty()) parts.insert(parts.begin() + before, schedule.parts().at(before));
  return Schedule(schedule.kind(), schedule.numbers(), std::move(points), std::move(parts))
      .withUnit(schedule.unit());
}

Schedule withoutPoints(const Schedule& schedule, const std::vector<std::size_t>& indices) {
  std::vector<bool> goes(schedule.points().size());
  for (const std::size_t index : indices)
    goes.at(index) = !schedule.kind().hasPointValues() || schedule.points()[index].position != 0;
  std::vector<SchedulePoint> points;
  std::vector<Schedule> parts;
  if (!schedule.parts().empty()) parts.push_back(schedule.parts().front());
  for (std::size_t index = 0; index < goes.size(); ++index) {
    if (goes[index]) continue;
    points.push_back(schedule.points()[index]);
    if (!parts.empty()) parts.push_back(schedule.parts().at(index + 1));
  }
  return Schedule(schedule.kind(), schedule.numbers(), std::move(points), std::move(parts))
      .withUnit(schedule.unit());
}

Schedule withPointsMerged(const Schedule& schedule, std::vector<SchedulePoint> points) {
  std::ranges::stable_sort(points, {}, &SchedulePoint::position);
  std::vector<SchedulePoint> merged;
  std::ranges::set_union(points, schedule.points(), std::back_inserter(merged), {}, &SchedulePoint::position,
                         &SchedulePoint::position);
  return schedule.withPoints(std::move(merged));
}

std::int64_t naturalLength(const Schedule& schedule) {
  double length = lengthOfFeatures(schedule);
  if (length < 2) length = schedule.unit() == ScheduleUnit::Epoch ? 50 : 2000;
  return std::llround(std::min(std::ceil(roundestBetween(length, length * 1.02)), kLastPosition));
}

}  // namespace gw
