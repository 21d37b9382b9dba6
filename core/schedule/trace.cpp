#include "core/schedule/trace.h"

#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/schedule/handles.h"

namespace gw {
namespace {

constexpr int kSamplesPerColumn = 4;

/// Of more points than there are pixels, the lowest and the highest of each few are enough to show every
/// spike.
void addPointLandmarks(std::span<const SchedulePoint> points, double start, std::vector<double>& found) {
  constexpr std::size_t kMostGroups = 3000;
  const std::size_t groupSize = points.size() / kMostGroups + 1;
  const auto rankOf = [](const SchedulePoint& point) {
    return std::isnan(point.value) ? HUGE_VAL : point.value;
  };
  for (std::size_t at = 0; at < points.size(); at += groupSize) {
    const auto [lowest, highest] =
        std::ranges::minmax(points.subspan(at, std::min(groupSize, points.size() - at)), {}, rankOf);
    for (const std::int32_t position : {lowest.position, highest.position})
      found.insert(found.end(), {start + position - 1, start + position});
  }
}

/// Where the curve may jump or turn, in the schedule's own positions.
void addLandmarks(const Schedule& part, double start, double run, std::pair<double, double> window,
                  std::vector<double>& found) {
  const std::size_t before = found.size();
  for (const HandleRule& rule : part.kind().handles) {
    const double position = std::floor(start + rule.position(part, run));
    if (std::isfinite(position)) found.insert(found.end(), {position - 1, position, position + 1});
  }
  const std::size_t first = part.pointsUpTo(window.first - start);
  addPointLandmarks(
      std::span(part.points()).subspan(first, part.pointsUpTo(window.second - start + 1) - first), start,
      found);
  for (std::size_t index = 0; index < part.parts().size(); ++index) {
    const auto [offset, length] = spanOf(part, {index}, run);
    addLandmarks(part.parts()[index], start + offset, length, window, found);
  }

  constexpr double kMostRepeated = 20'000;
  const double period = part.kind().period ? part.kind().period(part) : 0;
  const std::size_t own = found.size() - before;
  if (period < 1 || (window.second - window.first) / period * static_cast<double>(own) > kMostRepeated)
    return;
  for (auto round = std::max<std::int64_t>(std::llround((window.first - start) / period) - 1, 1);
       start + static_cast<double>(round) * period < window.second; ++round) {
    for (std::size_t index = 0; index < own; ++index)
      found.push_back(found[before + index] + static_cast<double>(round) * period);
  }
}

void addKindWarnings(const Schedule& part, double start, double run, std::vector<ScheduleWarning>& found) {
  if (std::optional<ScheduleWarning> warning =
          part.kind().warning ? part.kind().warning(part, run) : std::nullopt) {
    if (warning->position) *warning->position += start;
    found.push_back(std::move(*warning));
  }
  if (const std::size_t inside = part.pointsUpTo(run); inside < part.points().size()) {
    const auto beyond = static_cast<std::int64_t>(part.points().size() - inside);
    found.push_back({fmt::format("{} beyond the end of the run, and never reached.",
                                 formatCount(beyond, "point") + (beyond == 1 ? " is" : " are")),
                     start + part.points()[inside].position});
  }
  for (std::size_t index = 0; index < part.parts().size(); ++index) {
    const auto [offset, length] = spanOf(part, {index}, run);
    addKindWarnings(part.parts()[index], start + offset, length, found);
  }
}

}  // namespace

std::vector<TracePoint> trace(const Schedule& schedule, const TrainingRun& run, double from, double to,
                              int columns) {
  const double width = schedule.followsIterations() ? 1 : static_cast<double>(run.iterationsPerEpoch());
  const double first = std::floor(std::max(from, 0.0) / width);
  const double last = std::ceil(std::min(to, kLastPosition) / width);
  const double samples = std::min(last - first, 1.0 * columns * kSamplesPerColumn);
  std::vector<double> positions;
  const double stride = (last - first) / std::max(samples, 1.0);
  // Uneven strides keep a short period from passing for a long one.
  Random jitter(1);
  for (int sample = 0; sample <= static_cast<int>(samples); ++sample)
    positions.push_back(
        std::floor(first + (sample + (sample > 0 && stride > 2 ? jitter.uniform(-1, 0) : 0)) * stride));
  const auto sampled = std::ssize(positions);
  if (stride > 1 && (schedule.unit() == ScheduleUnit::Iteration || !schedule.followsIterations()))
    addLandmarks(schedule, 0, static_cast<double>(run.lengthIn(schedule.unit())), {first, last}, positions);
  positions.push_back(last);
  if (!std::is_sorted(positions.begin() + sampled, positions.end()))
    std::sort(positions.begin() + sampled, positions.end());
  std::inplace_merge(positions.begin(), positions.begin() + sampled, positions.end());
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());

  const bool isStaircase = (last - first) * 3 < columns || width > 1;
  std::vector<TracePoint> line;
  for (const double position : positions) {
    if (position < first || position > last) continue;
    if (isStaircase && stride <= 1 && !line.empty()) line.push_back({position * width, line.back().value});
    line.push_back({position * width, run.valueOf(schedule, std::llround(position * width))});
  }
  return line;
}

std::vector<ScheduleWarning> warningsOf(const Schedule& schedule, const TrainingRun& run) {
  std::vector<ScheduleWarning> found;
  addKindWarnings(schedule, 0, static_cast<double>(run.lengthIn(schedule.unit())), found);
  const auto steps = static_cast<double>(run.steps);
  const std::vector<TracePoint> line = trace(schedule, run, 0, steps - 1, 1000);
  const auto addFirst = [&](const char* text, bool (*isOdd)(double)) {
    const auto odd = std::ranges::find_if(line, isOdd, &TracePoint::value);
    if (odd != line.end() && odd->iteration < steps)
      found.push_back(
          {text, std::floor(odd->iteration / static_cast<double>(run.iterationsPer(schedule.unit())))});
  };
  addFirst("The value is negative, which would make training climb the loss.",
           [](double value) { return value < 0; });
  addFirst("The value is not a finite number, and is not plotted.",
           [](double value) { return !std::isfinite(value); });
  return found;
}

}  // namespace gw
