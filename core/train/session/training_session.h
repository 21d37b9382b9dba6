#pragma once

#include <atomic>
#include <mutex>

#include "core/base/stopwatch.h"
#include "core/train/loop/training_loop.h"
#include "core/train/words/embedding_loop.h"

namespace gw {

/// Followed is a run in another process.
enum class RunState : std::uint8_t { Running, Paused, Stopped, Finished, Diverged, Followed };

/// The part of a run that changes while it goes.
struct RunReadings {
  RunHistory history;
  StepMetrics latest;
  std::int64_t totalSteps = 0;
  std::optional<Evaluation> validation;
  /// Over the last moments, and for each worker too.
  std::optional<double> secondsPerStep;
  std::optional<SteeredSchedules> schedules;
  std::shared_ptr<const Checkpoint> checkpoint;
  /// As they were when it last halted.
  std::shared_ptr<const WordVectors> vectors;
  bool hasStoppedEarly = false;
};

/// All that a run starts from: a network's task or one of words, each with what it resumes, if anything.
struct RunStart {
  std::shared_ptr<const TrainingTask> network;
  std::shared_ptr<const Checkpoint> checkpoint;
  std::shared_ptr<const EmbeddingTask> words;
  std::filesystem::path wordsCheckpoint;
  ScheduleSet schedules;
  LoopOptions options;

  TrainingRun run() const { return network ? network->run() : words->run(); }
};

/// One run, for the window and the command line alike. One thread calls `train`; any other may do the rest.
class TrainingSession {
 public:
  explicit TrainingSession(RunStart start);

  /// Until it has finished, taken that many steps or been asked to pause; then it keeps a checkpoint. It may
  /// be called again while the state is Paused, even after it has thrown.
  void train(std::int64_t steps = INT64_MAX, const Progress& progress = {},
             const std::function<void(const StepMetrics&)>& onStep = {});
  /// It holds until it is lifted, so it also reaches a `train` that is about to begin.
  void setPaused(bool isPaused) { pauses_ = isPaused; }
  void stop() { stops_ = true; }
  /// Only from `onStep`.
  void setCheckpointFile(const std::filesystem::path& file) { loop_->setCheckpointFile(file); }
  /// From the next step on.
  void steer(ScheduleSet schedules);

  RunState state() const { return state_ == RunState::Paused && stops_ ? RunState::Stopped : state_.load(); }
  /// Nothing if there is no news since the last call. There is some every tenth of a second, and after
  /// `train`.
  std::optional<RunReadings> takeReadings();

 private:
  void takeSteps(std::int64_t steps, const Progress& progress,
                 const std::function<void(const StepMetrics&)>& onStep);
  void takeSteering();
  void note(StepMetrics metrics);
  void publish();

  // Only the training thread touches these.
  RunStart start_;
  std::optional<TrainingLoop> network_;
  std::optional<EmbeddingLoop> words_;
  SteeredRun* loop_ = nullptr;
  RunReadings readings_;
  std::vector<WorkerLoad> recent_;
  Stopwatch sincePublished_;
  double stepsSincePublished_ = 0;
  double secondsOfThoseSteps_ = 0;

  std::atomic<RunState> state_ = RunState::Paused;
  std::atomic<bool> pauses_ = false;
  std::atomic<bool> stops_ = false;
  std::mutex mutex_;
  std::optional<ScheduleSet> steering_;
  std::optional<RunReadings> published_;
};

}  // namespace gw
