#include "core/train/loop/steered_schedules.h"

#include <cmath>

#include "core/base/text.h"

namespace gw {
namespace {

void requireUsable(const StepRates& rates, std::int64_t step) {
  const auto require = [&](double value, double limit, std::string_view what) {
    if (std::isnan(value) || value < 0 || value >= limit)
      failUsage("the {} is {} at step {}, which cannot be trained with", what, formatNumber(value),
                formatCount(step));
  };
  require(rates.rate, HUGE_VAL, "learning rate");
  require(rates.momentum, 1, "momentum");
  require(rates.decay, HUGE_VAL, "weight decay");
}

}  // namespace

Schedule constantSchedule(double value) {
  return Schedule::map(ScheduleUnit::Iteration, {{0, value}});
}

SteeredSchedules::SteeredSchedules(ScheduleSet set, const TrainingRun& run, StepRates defaults,
                                   std::vector<Stretch> past)
    : set_{run}, defaults_(defaults), past_(std::move(past)) {
  steer(std::move(set));
}

Schedule SteeredSchedules::scheduleFor(ScheduleRole role, double fallback) const {
  const auto found = std::ranges::find(set_.entries, role, &NamedSchedule::role);
  return found == set_.entries.end() ? constantSchedule(fallback) : found->schedule;
}

ScheduleSet SteeredSchedules::inForce() const {
  ScheduleSet used{set_.run, {{"Learning rate", current_.front()}}};
  for (const ScheduleRole role : {ScheduleRole::Momentum, ScheduleRole::WeightDecay}) {
    const auto found = std::ranges::find(set_.entries, role, &NamedSchedule::role);
    if (found != set_.entries.end()) used.entries.push_back(*found);
  }
  return used;
}

void SteeredSchedules::steer(ScheduleSet set) {
  set_.entries = std::move(set.entries);
  current_ = {scheduleFor(ScheduleRole::LearningRate, defaults_.rate),
              scheduleFor(ScheduleRole::Momentum, defaults_.momentum),
              scheduleFor(ScheduleRole::WeightDecay, defaults_.decay)};
  wasSteered_ = true;
}

StepRates SteeredSchedules::take(std::int64_t step) {
  if (std::exchange(wasSteered_, false) && (past_.empty() || past_.back().schedule != current_[0])) {
    // A step whose rate was refused is taken again, and never ran under the first schedule.
    if (!past_.empty() && past_.back().firstStep == step) past_.pop_back();
    past_.push_back({step, current_[0]});
  }
  const StepRates rates{set_.run.valueOf(current_[0], step), set_.run.valueOf(current_[1], step),
                        set_.run.valueOf(current_[2], step)};
  requireUsable(rates, step);
  return rates;
}

NamedSchedule SteeredSchedules::asRun(std::int64_t steps) const {
  if (steps == 0 || past_.empty()) fail("no step has run yet");
  std::vector<SchedulePoint> points;
  auto stretch = past_.begin();
  for (std::int32_t step = 0; step < steps; ++step) {
    while (std::next(stretch) != past_.end() && std::next(stretch)->firstStep <= step) ++stretch;
    const double rate = set_.run.valueOf(stretch->schedule, step);
    if (points.empty() || points.back().value != rate) points.push_back({step, rate});
    if (std::ssize(points) > Schedule::kMostPoints)
      fail("the rate changed more than {} times, which is more than a map holds",
           formatCount(Schedule::kMostPoints));
  }
  return {"As it ran", Schedule::map(ScheduleUnit::Iteration, std::move(points))};
}

}  // namespace gw
