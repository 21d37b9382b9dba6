#pragma once

#include "core/schedule/schedule_set.h"
#include "core/train/settings.h"

namespace gw {

/// The schedules of a run, which may be changed while it runs, and what they really were at each step.
class SteeredSchedules {
 public:
  /// The learning-rate schedule that was in force from a step on.
  struct Stretch {
    std::int64_t firstStep;
    Schedule schedule;
  };

  /// The first schedule of each role counts, and `defaults` stand in for a role that has none.
  SteeredSchedules(ScheduleSet set, const TrainingRun& run, StepRates defaults,
                   std::vector<Stretch> past = {});

  const ScheduleSet& set() const { return set_; }
  const std::vector<Stretch>& past() const { return past_; }
  /// The learning rate's schedule, and then the others that count.
  ScheduleSet inForce() const;
  void steer(ScheduleSet set);

  /// Notes that the step, counted from 0, runs with these. Throws if one is negative or not finite, or the
  /// momentum is one or more.
  StepRates take(std::int64_t step);

  /// The learning rates of the first steps as a map. Throws if that takes more points than a map can have.
  NamedSchedule asRun(std::int64_t steps) const;

 private:
  Schedule scheduleFor(ScheduleRole role, double fallback) const;

  ScheduleSet set_;
  StepRates defaults_;
  std::vector<Stretch> past_;
  /// Of the rate, the momentum and the decay.
  std::vector<Schedule> current_;
  bool wasSteered_ = true;
};

Schedule constantSchedule(double value);

}  // namespace gw
