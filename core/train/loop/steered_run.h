#pragma once

#include "core/train/loop/metrics_file.h"
#include "core/train/loop/steered_schedules.h"

namespace gw {

struct LoopOptions {
  /// Either may be empty.
  std::filesystem::path checkpointFile;
  std::filesystem::path metricsFile;
  /// In steps; zero for every few seconds.
  std::int64_t checkpointEvery = 0;
  /// Empty for workers that are threads of this process.
  Transports transports;
  /// For messages about the checkpoint.
  std::string modelName;
  /// Kept in the checkpoint, so that the window knows which run it continues.
  std::uint64_t runId = 0;

  bool writesFiles() const { return transports.empty() || transports.front()->rank() == 0; }
};

/// What training a network and training word vectors share: steps under schedules that may change between any
/// two of them, curves, and the times for checkpoints.
class SteeredRun {
 public:
  SteeredRun(const SteeredRun&) = delete;
  SteeredRun& operator=(const SteeredRun&) = delete;
  virtual ~SteeredRun() = default;

  const TrainingRun& run() const { return schedules_.set().run; }
  const LoopOptions& options() const { return options_; }
  std::int64_t stepsDone() const { return steps_; }
  bool isFinished() const { return steps_ >= run().steps || hasLostPatience(); }
  SteeredSchedules& schedules() { return schedules_; }
  const RunHistory& history() const { return history_; }

  /// After it has thrown, there can be no further step.
  StepMetrics advance(const Progress& progress = {});

  /// Of the present state. Every process must call it.
  virtual void keepCheckpoint() = 0;
  void setCheckpointFile(std::filesystem::path file) { options_.checkpointFile = std::move(file); }

 protected:
  SteeredRun(SteeredSchedules schedules, LoopOptions options)
      : options_(std::move(options)), schedules_(std::move(schedules)) {}

  /// Fills in all but the step and the epoch.
  virtual StepMetrics takeStep(const StepRates& rates, const Progress& progress) = 0;

  virtual bool hasLostPatience() const { return false; }

  void resumeAt(std::int64_t steps, RunHistory history);
  /// Large models wait longer, so that writing stays a small share of the run.
  bool isCheckpointDue(std::int64_t weights) const;
  void noteCheckpoint();

 private:
  LoopOptions options_;
  SteeredSchedules schedules_;
  RunHistory history_;
  std::optional<MetricsWriter> metrics_;
  std::int64_t steps_ = 0;
  std::optional<std::int64_t> checkpointStep_;
  /// By the first worker's clock, which all processes are told, so that they decide alike.
  double secondsSinceCheckpoint_ = 0;
};

}  // namespace gw
