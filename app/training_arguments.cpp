#include "app/training_arguments.h"

#include "core/base/text.h"
#include "core/schedule/schedule_file.h"
#include "core/train/loop/steered_schedules.h"

namespace gw {
std::vector<Command::Argument> TrainingArguments::after(std::vector<Command::Argument> own) {
  own.insert(own.end(),
             {{"--lr", &rate, "RATE", "A constant learning rate"},
              {"--schedule", &schedule, "FILE",
               "Any file that 'schedule' reads; Graphwright's own may also drive momentum and decay"},
              {"--metrics", &metrics, "FILE.csv", "Write a row for each step, which the window can follow"},
              {"--checkpoint", &checkpoint, "FILE", "Keep a checkpoint there"},
              {"--checkpoint-every", &checkpointEvery, "STEPS", "Instead of every few seconds"},
              {"--resume", &resume, "FILE", "Go on from a checkpoint, and keep the next ones there"},
              {"--worker-timeout", &workerTimeout, "SECONDS",
               "Under mpirun, how long a worker may stay silent (600)"}});
  return own;
}

ScheduleSet TrainingArguments::schedules(ScheduleSet inherited) const {
  if (!rate.empty() && !schedule.empty()) failUsage("give --lr or --schedule, not both");
  setConstant(inherited, ScheduleRole::LearningRate, "Learning rate", numberOption(rate, "--lr"));
  if (schedule.empty()) return inherited;
  const ScheduleFile file = loadSchedules(schedule);
  for (const ScheduleRole role : kTrainedRoles) {
    const auto first = std::ranges::find(file.set.entries, role, &NamedSchedule::role);
    if (first == file.set.entries.end() && role == ScheduleRole::LearningRate)
      fail("{} holds no learning-rate schedule", schedule);
    // Layers that differ in their L1 all take that of the first.
    if (role != ScheduleRole::L1 && std::ranges::any_of(file.set.entries, [&](const NamedSchedule& other) {
          return other.role == role && other.schedule != first->schedule;
        }))
      failUsage(
          "{} holds several schedules for one purpose; 'graphwright schedule --pick' writes one of them to a "
          "file",
          schedule);
  }
  return file.set;
}

LoopOptions TrainingArguments::connect(std::int64_t givenWorkers, FileGate& gate) const {
  if (workerTimeout < 1 || workerTimeout > INT32_MAX)
    failUsage("--worker-timeout must be from 1 to {}", INT32_MAX);
  if (checkpointEvery < 0) failUsage("--checkpoint-every must not be negative");
  LoopOptions options{checkpoint.empty() ? resume : checkpoint, metrics, checkpointEvery};
  if (const std::shared_ptr<Transport> transport = mpiTransport(std::chrono::seconds(workerTimeout))) {
    if (givenWorkers != kNotGiven && givenWorkers != transport->size())
      failUsage("mpirun started {} workers, not {}", transport->size(), givenWorkers);
    options.transports = {transport};
  }
  gate.reads(schedule, FileRole::Schedule);
  gate.reads(resume, FileRole::Checkpoint);
  if (options.writesFiles()) {
    gate.writes(options.checkpointFile, FileRole::Checkpoint);
    gate.writes(metrics, FileRole::Metrics);
  }
  return options;
}

void setConstant(ScheduleSet& set, ScheduleRole role, const std::string& name, std::optional<double> value) {
  if (!value) return;
  std::erase_if(set.entries, [&](const NamedSchedule& entry) { return entry.role == role; });
  set.entries.push_back({name, constantSchedule(*value), role});
}

}  // namespace gw
