#include "core/train/session/training_session.h"

#include "core/train/loop/divergence.h"

namespace gw {

TrainingSession::TrainingSession(RunStart start) : start_(std::move(start)) {
  readings_ = {.totalSteps = start_.run().steps, .checkpoint = start_.checkpoint};
  if (start_.checkpoint) {
    readings_.history = start_.checkpoint->history;
    readings_.latest.step = start_.checkpoint->steps;
  }
  published_ = readings_;
}

void TrainingSession::train(std::int64_t steps, const Progress& progress,
                            const std::function<void(const StepMetrics&)>& onStep) {
  state_ = RunState::Running;
  try {
    takeSteps(steps, progress, onStep);
  } catch (const std::exception& problem) {
    publish();
    // A rate that cannot be trained with is refused before its step, so the user can mend it and go on.
    const auto* error = dynamic_cast<const Error*>(&problem);
    const bool canGoOn = loop_ && error && error->kind() == ErrorKind::Usage;
    const RunState early = canGoOn ? RunState::Paused : RunState::Stopped;
    state_ = dynamic_cast<const Divergence*>(error) ? RunState::Diverged : early;
    throw;
  }
  publish();
  state_ = loop_->isFinished() ? RunState::Finished : RunState::Paused;
}

void TrainingSession::takeSteps(std::int64_t steps, const Progress& progress,
                                const std::function<void(const StepMetrics&)>& onStep) {
  if (!loop_ && start_.network) {
    loop_ = &network_.emplace(start_.network, start_.schedules, start_.options, start_.checkpoint.get());
  } else if (!loop_) {
    words_.emplace(start_.words, start_.schedules, start_.options);
    if (!start_.wordsCheckpoint.empty()) words_->resumeFrom(start_.wordsCheckpoint);
    loop_ = &*words_;
  }
  sincePublished_ = {};
  for (; steps > 0 && !loop_->isFinished() && !pauses_ && !stops_; --steps) {
    takeSteering();
    note(loop_->advance(progress));
    if (onStep) onStep(readings_.latest);
    if (sincePublished_.seconds() > 0.1) publish();
  }
  takeSteering();
  loop_->keepCheckpoint();
  if (words_) readings_.vectors = std::make_shared<const WordVectors>(words_->vectors());
}

void TrainingSession::steer(ScheduleSet schedules) {
  const std::lock_guard lock(mutex_);
  steering_ = std::move(schedules);
}

void TrainingSession::takeSteering() {
  const std::lock_guard lock(mutex_);
  if (steering_) loop_->schedules().steer(*std::exchange(steering_, std::nullopt));
}

void TrainingSession::note(StepMetrics metrics) {
  if (metrics.validation) readings_.validation = metrics.validation;
  recent_.resize(metrics.workers.size());
  for (std::size_t worker = 0; worker < recent_.size(); ++worker) {
    WorkerLoad& load = metrics.workers[worker];
    load = recent_[worker] = {0.95 * recent_[worker].samples + load.samples,
                              0.95 * recent_[worker].seconds + load.seconds, load.bytesSent};
  }
  readings_.latest = std::move(metrics);
  ++stepsSincePublished_;
  secondsOfThoseSteps_ = sincePublished_.seconds();
}

void TrainingSession::publish() {
  if (!loop_) return;
  if (stepsSincePublished_ > 0) {
    const double pace = secondsOfThoseSteps_ / std::exchange(stepsSincePublished_, 0);
    readings_.secondsPerStep = 0.9 * readings_.secondsPerStep.value_or(pace) + 0.1 * pace;
  }
  sincePublished_ = {};
  readings_.history = loop_->history();
  readings_.hasStoppedEarly = loop_->isFinished() && loop_->stepsDone() < readings_.totalSteps;
  readings_.schedules = loop_->schedules();
  if (network_) readings_.checkpoint = network_->lastGood();
  const std::lock_guard lock(mutex_);
  published_ = readings_;
}

std::optional<RunReadings> TrainingSession::takeReadings() {
  const std::lock_guard lock(mutex_);
  return std::exchange(published_, std::nullopt);
}

}  // namespace gw
