#include "core/schedule/recounting.h"

#include "core/base/text.h"
#include "core/schedule/editing.h"
#include "core/schedule/trace.h"

namespace gw {
namespace {

/// As "650 → 7", for each length and position that is no whole number of epochs.
void listRounded(const Schedule& before, const Schedule& after, double perEpoch,
                 std::vector<std::string>& found) {
  const auto list = [&](std::string_view name, double iterations, double epochs) {
    if (!std::isnan(iterations) && iterations != epochs * perEpoch)
      found.push_back(fmt::format("{} {} to epoch {}", name, formatCount(std::llround(iterations)),
                                  formatCount(std::llround(epochs))));
  };
  for (std::size_t index = 0; index < before.numbers().size(); ++index) {
    const Parameter& parameter = before.kind().parameters[index];
    if (parameter.type == Parameter::Type::Length)
      list(parameter.name, before.numbers()[index], after.numbers()[index]);
  }
  for (const SchedulePoint& point : before.points())
    list("iteration", point.position,
         point.position > 0 ? std::max(std::round(point.position / perEpoch), 1.0) : 0);
  for (std::size_t index = 0; index < before.parts().size(); ++index)
    listRounded(before.parts()[index], after.parts()[index], perEpoch, found);
}

/// As a share of the highest value.
double largestChange(const Schedule& before, const Schedule& after, const TrainingRun& run) {
  double peak = 0;
  double change = 0;
  for (const Schedule* traced : {&before, &after}) {
    for (const TracePoint& point : trace(*traced, run, 0, static_cast<double>(run.steps - 1), 1000)) {
      const std::int64_t iteration = std::min<std::int64_t>(std::llround(point.iteration), run.steps - 1);
      peak = std::max(peak, std::abs(run.valueOf(before, iteration)));
      change = std::max(change, std::abs(run.valueOf(before, iteration) - run.valueOf(after, iteration)));
    }
  }
  return peak > 0 ? change / peak : 0;
}

}  // namespace

Schedule countedIn(ScheduleUnit unit, const Schedule& schedule, const TrainingRun& run, Notes& notes) {
  constexpr std::size_t kMostListed = 4;
  if (unit == schedule.unit()) return schedule;
  if (!run.knowsEpochs())
    fail("it is not known how long an epoch is; give the size of the data set under Run");
  const auto perEpoch = static_cast<double>(run.iterationsPerEpoch());
  // A ramp counts iterations either way.
  const PartPath path = schedule.kind().valueByEpoch ? PartPath{0} : PartPath{};
  const Schedule& before = *schedule.partAt(path);
  const Schedule after = stretched(before, unit == ScheduleUnit::Epoch ? 1 / perEpoch : perEpoch);
  const Schedule whole = schedule.withPart(path, after).withUnit(unit);

  std::vector<std::string> rounded;
  if (unit == ScheduleUnit::Epoch) listRounded(before, after, perEpoch, rounded);
  if (!rounded.empty()) {
    notes.push_back(fmt::format("Rounded to whole epochs of {}: {}.",
                                formatCount(run.iterationsPerEpoch(), "iteration"),
                                joinFirst(rounded, kMostListed)));
  }
  if (const std::int64_t lost = std::ssize(before.points()) - std::ssize(after.points()); lost > 0)
    notes.push_back(fmt::format("An epoch holds one value, so {} had to go.", formatCount(lost, "point")));
  if (const double change = largestChange(schedule, whole, run); change > 1e-9) {
    notes.push_back(fmt::format("It now changes {}, and differs by up to {}% of its peak.",
                                unit == ScheduleUnit::Epoch ? "only between epochs" : "within epochs too",
                                formatNumber(roundToDigits(100 * change, 2))));
  }
  return whole;
}

Schedule startedAt(std::int64_t position, const Schedule& schedule) {
  if (schedule.unit() == ScheduleUnit::Epoch && schedule.followsIterations())
    fail("a ramp over epochs cannot be moved; let it count iterations first");
  return Schedule(kindNamed("Sequence"), {}, {{toPosition(static_cast<double>(position))}},
                  {Schedule(kindNamed("FixedSchedule"), {schedule.valueAt(0)}), schedule})
      .withUnit(schedule.unit());
}

std::optional<Schedule> withoutStartAt(std::int64_t position, const Schedule& schedule) {
  if (schedule.kind().name != "Sequence" || schedule.points().size() != 1 ||
      schedule.points()[0].position != position || schedule.parts()[0].kind().name != "FixedSchedule")
    return std::nullopt;
  return schedule.parts()[1].withUnit(schedule.unit());
}

}  // namespace gw
