#include "core/schedule/kinds/kinds.h"

namespace gw::kinds {
namespace {

ScheduleKind map() {
  return {.name = "MapSchedule",
          .title = "Map",
          .family = Family::Drawn,
          .value = [](const Schedule& s, double t) { return s.points()[s.pointAt(t)].value; },
          .python = "return points[bisect.bisect_right(points, (t, math.inf)) - 1][1]",
          .points = ScheduleKind::Points::Steps};
}

double keyframeValue(const Schedule& schedule, double t) {
  const std::size_t index = schedule.pointAt(t);
  const SchedulePoint& from = schedule.points()[index];
  if (index + 1 == schedule.points().size() || from.easing == Easing::Step) return from.value;
  const SchedulePoint& to = schedule.points()[index + 1];
  const double share = (t - from.position) / (1.0 * to.position - from.position);
  if (from.easing == Easing::Exponential && from.value > 0 && to.value > 0)
    return from.value * std::pow(to.value / from.value, share);
  return from.value +
         (to.value - from.value) * (from.easing == Easing::Cosine ? 1 - halfCosine(share) : share);
}

Warning keyframeWarning(const Schedule& schedule, double /*run*/) {
  const auto odd =
      std::ranges::adjacent_find(schedule.points(), [](const SchedulePoint& from, const SchedulePoint& to) {
        return from.easing == Easing::Exponential && (from.value <= 0 || to.value <= 0);
      });
  if (odd == schedule.points().end()) return std::nullopt;
  return ScheduleWarning{"An exponential segment needs both ends above zero, so this one is linear.",
                         odd->position};
}

ScheduleKind keyframes() {
  return {.name = "Keyframes",
          .title = "Keyframes",
          .family = Family::Drawn,
          .value = keyframeValue,
          .python = R"(index = bisect.bisect_right(points, (t, math.inf)) - 1
start, low, easing = points[index]
if index + 1 == len(points) or easing == "step":
    return low
end, high, _ = points[index + 1]
share = (t - start) / (end - start)
if easing == "exponential" and low > 0 and high > 0:
    return low * (high / low) ** share
if easing == "cosine":
    share = (1 - math.cos(math.pi * share)) / 2
return low + (high - low) * share)",
          .points = ScheduleKind::Points::Keyframes,
          .warning = keyframeWarning};
}

ScheduleKind warmUp() {
  return {.name = "WarmUp",
          .title = "Warm-up, then…",
          .family = Family::Composition,
          .parameters = {length("steps", "Warm-up length", 100, 0), level("start", "Start value", 0)},
          .value =
              [](const Schedule& s, double t) {
                const auto [steps, start] = s.first<2>();
                return t >= steps ? s.parts()[0].valueAt(t - steps)
                                  : start + (s.parts()[0].valueAt(0) - start) * t / steps;
              },
          .python = "if t < steps:\n    return start + (part(0) - start) * t / steps\nreturn part(t - steps)",
          .handles = {{"Start", "", "start", atStart, valueOf<1>}, {"End of warm-up", "steps", "", at<0>}},
          .parts = ScheduleKind::Parts::One,
          .spanOfPart = [](const Schedule& s, std::size_t) { return std::pair(s.numbers()[0], HUGE_VAL); }};
}

std::pair<double, double> spanInSequence(const Schedule& schedule, std::size_t part) {
  const std::vector<SchedulePoint>& milestones = schedule.points();
  const double start = part == 0 ? 0 : milestones[part - 1].position;
  return {start, part < milestones.size() ? milestones[part].position - start : HUGE_VAL};
}

ScheduleKind sequence() {
  return {.name = "Sequence",
          .title = "Sequence",
          .family = Family::Composition,
          .value =
              [](const Schedule& s, double t) {
                const std::size_t part = s.pointsUpTo(t);
                return s.parts()[part].valueAt(t - spanInSequence(s, part).first);
              },
          .python = "index = bisect.bisect_right(points, t)\nreturn parts[index](t - ([0] + points)[index])",
          .points = ScheduleKind::Points::Milestones,
          .parts = ScheduleKind::Parts::BetweenMilestones,
          .spanOfPart = spanInSequence};
}

ScheduleKind repeat() {
  return {.name = "Repeat",
          .title = "Repetition",
          .family = Family::Composition,
          .parameters = {length("period", "Period", 250), number("factor", "Factor per round", 1)},
          .value =
              [](const Schedule& s, double t) {
                const auto [period, factor] = s.first<2>();
                const double round = std::floor(t / period);
                return s.parts()[0].valueAt(t - round * period) * std::pow(factor, round);
              },
          .python = "return part(t % period) * factor ** (t // period)",
          .handles = {{"Second round", "period", "factor", at<0>}},
          .parts = ScheduleKind::Parts::One,
          .spanOfPart = [](const Schedule& s, std::size_t) { return std::pair(0.0, s.numbers()[0]); },
          .period = valueOf<0>};
}

}  // namespace

std::vector<ScheduleKind> drawn() {
  return {map(), keyframes(), warmUp(), sequence(), repeat()};
}

}  // namespace gw::kinds
