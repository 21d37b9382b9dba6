#pragma once

#include "app/command.h"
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
  /// Says how it goes on standard error. A checkpoint of another run that would be replaced is kept beside
  /// it.
  /// SIGINT and SIGTERM end the program once there is a checkpoint, if need be beside `output`.
  RunReadings runToEnd(const RunStart& start, const std::filesystem::path& output) const;
};

/// Nothing if the option was not given. Throws a usage error unless it is a finite number.
std::optional<double> numberOption(const std::string& text, std::string_view option);

/// A list with commas between its numbers. They stay as they are if the option was not given.
void setNumbers(std::vector<double>& numbers, const std::string& text, std::string_view option);

/// The path that --data gives; empty for the built-in data.
std::filesystem::path dataOption(const std::string& text);

/// Puts a constant in the place of the schedules with that role.
void setConstant(ScheduleSet& set, ScheduleRole role, const std::string& name, std::optional<double> value);

}  // namespace gw
