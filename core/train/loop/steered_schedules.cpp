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
  for (const double decay : {rates.decay, rates.unscaledDecay}) require(decay, HUGE_VAL, "weight decay");
  for (const double penalty : {rates.l1, rates.l2}) require(penalty, HUGE_VAL, "penalty");
}

}  // namespace

Schedule constantSchedule(double value) {
  return Schedule::map(ScheduleUnit::Iteration, {{0, value}});
}

SteeredSchedules::SteeredSchedules(ScheduleSet set, const TrainingRun& run, StepRates defaults,
                                   std::vector<Stretch> past, Plateau plateau)
    : set_{run}, defaults_(defaults), past_(std::move(past)), plateau_(std::move(plateau)) {
  steer(std::move(set));
}

const NamedSchedule* SteeredSchedules::firstOf(ScheduleRole role) const {
  const auto found = std::ranges::find(set_.entries, role, &NamedSchedule::role);
  return found == set_.entries.end() ? nullptr : &*found;
}

ScheduleSet SteeredSchedules::inForce() const {
  ScheduleSet used{set_.run, {{"Learning rate", current_.front()}}};
  for (const ScheduleRole role : std::span(kTrainedRoles).subspan(1)) {
    if (const NamedSchedule* entry = firstOf(role)) used.entries.push_back(*entry);
  }
  return used;
}

void SteeredSchedules::steer(ScheduleSet set) {
  set_.entries = std::move(set.entries);
  // A network that states its own regularization has no decay besides.
  const bool isRegularized = firstOf(ScheduleRole::L2) || firstOf(ScheduleRole::UnscaledDecay);
  const std::array<double, kTrainedRoles.size()> usual{defaults_.rate, defaults_.momentum,
                                                       isRegularized ? 0 : defaults_.decay};
  current_.clear();
  for (const ScheduleRole role : kTrainedRoles)
    current_.push_back(firstOf(role) ? firstOf(role)->schedule : constantSchedule(usual.at(current_.size())));
  wasSteered_ = true;
}

StepRates SteeredSchedules::take(std::int64_t step) {
  if (std::exchange(wasSteered_, false) && (past_.empty() || past_.back().schedule != current_[0])) {
    // A step whose rate was refused is taken again, and never ran under the first schedule.
    if (!past_.empty() && past_.back().firstStep == step) past_.pop_back();
    past_.push_back({step, current_[0]});
  }
  const auto at = [&](std::size_t index) { return set_.run.valueOf(current_[index], step); };
  StepRates rates{at(0) * plateau_.scaleAt(step), at(1), at(2), at(3), at(4), at(5)};
  if (cyclesMomentum_ && !firstOf(ScheduleRole::Momentum)) {
    const std::int64_t position = step / set_.run.iterationsPer(current_[0].unit());
    rates.momentum = current_[0].momentumAt(static_cast<double>(position)).value_or(rates.momentum);
  }
  requireUsable(rates, step);
  return rates;
}

NamedSchedule SteeredSchedules::asRun(std::int64_t steps) const {
  if (steps == 0 || past_.empty()) fail("no step has run yet");
  std::vector<SchedulePoint> points;
  auto stretch = past_.begin();
  for (std::int32_t step = 0; step < steps; ++step) {
    while (std::next(stretch) != past_.end() && std::next(stretch)->firstStep <= step) ++stretch;
    const double rate = set_.run.valueOf(stretch->schedule, step) * plateau_.scaleAt(step);
    if (points.empty() || points.back().value != rate) points.push_back({step, rate});
    if (std::ssize(points) > Schedule::kMostPoints)
      fail("the rate changed more than {} times, which is more than a map holds",
           formatCount(Schedule::kMostPoints));
  }
  return {"As it ran", Schedule::map(ScheduleUnit::Iteration, std::move(points))};
}

}  // namespace gw
