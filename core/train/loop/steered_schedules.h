#pragma once

#include "core/schedule/schedule_set.h"
#include "core/train/loop/plateau.h"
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
                   std::vector<Stretch> past = {}, Plateau plateau = {});

  const ScheduleSet& set() const { return set_; }
  const std::vector<Stretch>& past() const { return past_; }
  /// The learning rate's schedule, and then the others that count.
  ScheduleSet inForce() const;
  void steer(ScheduleSet set);
  /// Unless it has a schedule of its own, the momentum follows a rate's schedule that cycles it.
  void letMomentumCycle() { cyclesMomentum_ = true; }

  const Plateau& plateau() const { return plateau_; }
  /// The validation loss before that step, which may lower the rate from there on.
  void noteEpoch(double loss, std::int64_t step, const PlateauSettings& settings) {
    plateau_.noteEpoch(loss, step, set_.run.valueOf(current_.front(), step), settings);
  }

  /// Notes that the step, counted from 0, runs with these. Throws if one is negative or not finite, or the
  /// momentum is one or more.
  StepRates take(std::int64_t step);

  /// The learning rates of the first steps as a map. Throws if that takes more points than a map can have.
  NamedSchedule asRun(std::int64_t steps) const;

 private:
  const NamedSchedule* firstOf(ScheduleRole role) const;

  ScheduleSet set_;
  StepRates defaults_;
  std::vector<Stretch> past_;
  Plateau plateau_;
  /// One for each of the trained roles.
  std::vector<Schedule> current_;
  bool wasSteered_ = true;
  bool cyclesMomentum_ = false;
};

Schedule constantSchedule(double value);

}  // namespace gw
