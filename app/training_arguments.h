#pragma once

#include "app/command.h"
#include "app/option_values.h"
#include "core/train/session/training_session.h"

namespace gw {

/// The options of every subcommand that trains.
struct TrainingArguments {
  std::string rate;
  std::string schedule;
  std::string metrics;
  std::string checkpoint;
  std::string resume;
  std::int64_t checkpointEvery = 0;
  std::int64_t workerTimeout = 600;

  /// `own`, followed by all of these.
  std::vector<Command::Argument> after(std::vector<Command::Argument> own);

  /// `inherited`, with what --lr or --schedule gives in the place of its schedules.
  ScheduleSet schedules(ScheduleSet inherited) const;

  /// With this process's end of the transport if mpirun started it, which then decides the number of workers.
  /// It tells the gate of these options' files.
  LoopOptions connect(std::int64_t givenWorkers, FileGate& gate) const;
};

/// Puts a constant in the place of the schedules with that role.
void setConstant(ScheduleSet& set, ScheduleRole role, const std::string& name, std::optional<double> value);

}  // namespace gw
