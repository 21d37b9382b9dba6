#include "ui/train/run_control.h"

#include <ctime>
#include <mutex>

#include <QFileInfo>
#include <QRandomGenerator>

#include "core/train/loop/divergence.h"
#include "core/train/loop/training_loop.h"
#include "core/train/words/embedding_loop.h"
#include "ui/common/text.h"

namespace gw {
namespace {

using State = RunRecord::State;

double threadCpuSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

/// What the window and the training thread share.
struct RunControl::Live {
  /// Until it has finished, taken that many steps or been asked to halt.
  void train(std::int64_t steps, const Progress& progress) {
    if (!loop) loop = makeLoop();
    readings.latest.step = loop->stepsDone();
    sincePublished = {};
    for (; steps > 0 && !loop->isFinished() && !halts; --steps) {
      takeSteering();
      note(loop->advance(progress));
      if (sincePublished.seconds() > 0.1) publish();
    }
    takeSteering();
    loop->keepCheckpoint();
    if (auto* words = dynamic_cast<EmbeddingLoop*>(loop.get()))
      readings.vectors = std::make_shared<const WordVectors>(words->vectors());
  }

  void takeSteering() {
    const std::lock_guard lock(mutex);
    if (steering) loop->schedules().steer(*std::exchange(steering, std::nullopt));
  }

  void note(StepMetrics metrics) {
    if (metrics.validation) readings.validation = metrics.validation;
    recent.resize(metrics.workers.size());
    for (std::size_t worker = 0; worker < recent.size(); ++worker) {
      WorkerLoad& load = metrics.workers[worker];
      load = recent[worker] = {0.95 * recent[worker].samples + load.samples,
                               0.95 * recent[worker].seconds + load.seconds, load.bytesSent};
    }
    readings.latest = std::move(metrics);
    ++stepsSincePublished;
    secondsOfThoseSteps = sincePublished.seconds();
  }

  void publish() {
    if (!loop) return;
    if (stepsSincePublished > 0) {
      const double pace = secondsOfThoseSteps / std::exchange(stepsSincePublished, 0);
      readings.secondsPerStep = 0.9 * readings.secondsPerStep.value_or(pace) + 0.1 * pace;
    }
    sincePublished = {};
    readings.history = loop->history();
    readings.schedules = loop->schedules();
    if (const auto* network = dynamic_cast<const TrainingLoop*>(loop.get()))
      readings.checkpoint = network->lastGood();
    const std::lock_guard lock(mutex);
    published = readings;
  }

  // Only the training thread touches these.
  MakeLoop makeLoop;
  std::unique_ptr<SteeredRun> loop;
  RunRecord::Readings readings;
  std::vector<WorkerLoad> recent;
  Stopwatch sincePublished;
  double stepsSincePublished = 0;
  double secondsOfThoseSteps = 0;

  std::atomic<bool> halts = false;
  /// Only the window touches this.
  bool stops = false;
  std::mutex mutex;
  std::optional<ScheduleSet> steering;
  std::optional<RunRecord::Readings> published;
};

RunControl::RunControl() {
  connect(&looking_, &QTimer::timeout, this, &RunControl::look);
  connect(&following_, &QTimer::timeout, this, &RunControl::readFollowed);
  connect(&training_, &Job::failed, this, [this](const QString& message) {
    halt(State::Stopped);
    emit failed(message);
  });
  connect(&reading_, &Job::failed, this, [this](const QString& message) {
    endFollowing();
    emit failed(message);
  });
}

RunControl::~RunControl() = default;

const RunRecord* RunControl::active() const {
  const auto found = std::ranges::find_if(runs_, &RunRecord::isActive);
  return found == runs_.end() ? nullptr : &*found;
}

RunRecord* RunControl::findRun(const std::function<bool(const RunRecord&)>& matches) {
  const auto found = std::ranges::find_if(runs_, matches);
  return found == runs_.end() ? nullptr : &*found;
}

void RunControl::select(std::size_t index) {
  if (std::exchange(selected_, index) != index) emit listChanged();
}

void RunControl::label(std::size_t index, const QString& name, bool isShown) {
  if (!name.trimmed().isEmpty()) runs_.at(index).name = name.trimmed();
  runs_.at(index).isShown = isShown;
  emit listChanged();
}

void RunControl::remove(std::size_t index) {
  if (index >= runs_.size() || runs_[index].isActive()) return;
  if (runs_[index].state == State::Followed) endFollowing();
  runs_.erase(runs_.begin() + static_cast<std::ptrdiff_t>(index));
  if (selected_ >= index && selected_ > 0) --selected_;
  emit listChanged();
}

void RunControl::add(RunRecord record) {
  if (runs_.size() >= Training::kMostRuns) remove(runs_.front().isActive() ? 1 : 0);
  if (record.id == 0) record.id = QRandomGenerator::global()->generate64() >> 12U;
  if (record.task) record.classNames = record.task->targets.classNames;
  record.colorIndex = runsSoFar_++;
  if (record.name.isEmpty()) record.name = tr("Run %1").arg(runsSoFar_);
  selected_ = runs_.size();
  runs_.push_back(std::move(record));
  emit listChanged();
}

void RunControl::restore(const std::vector<StoredRun>& runs) {
  endFollowing();
  training_.cancel();
  looking_.stop();
  live_.reset();
  afterStopping_ = {};
  runs_.clear();
  selected_ = runsSoFar_ = 0;
  for (const StoredRun& run : runs) add(RunRecord::of(run));
  emit listChanged();
}

void RunControl::begin(RunRecord record, MakeLoop makeLoop) {
  if (active()) return;
  live_ = std::make_shared<Live>();
  live_->makeLoop = std::move(makeLoop);
  live_->readings = record.readings;
  record.state = State::Paused;
  add(std::move(record));
}

void RunControl::resume() {
  launch(INT64_MAX);
}

void RunControl::step() {
  launch(1);
}

void RunControl::pause() {
  if (live_) live_->halts = true;
}

void RunControl::stop() {
  if (!active()) return;
  live_->halts = live_->stops = true;
  if (!training_.isRunning()) halt(State::Stopped);
}

void RunControl::stopThen(std::function<void()> proceed) {
  if (!active()) return proceed();
  afterStopping_ = std::move(proceed);
  stop();
}

void RunControl::steer(ScheduleSet schedules) {
  if (!live_) return;
  const std::lock_guard lock(live_->mutex);
  live_->steering = std::move(schedules);
}

void RunControl::launch(std::int64_t steps) {
  if (!active() || training_.isRunning()) return;
  live_->halts = false;
  findRun(&RunRecord::isActive)->state = State::Running;
  cpuSecondsAtLastLook_ = threadCpuSeconds();
  looking_.start(150);
  training_.start({}, [this, live = live_, steps](const Progress& progress) -> Job::Finish {
    State state = State::Paused;
    QString problem;
    try {
      // Only for cancelling: a report for each node would keep the window's thread busy.
      live->train(steps, progress.slice(0, 0));
      if (live->loop->isFinished()) state = State::Finished;
    } catch (const Error& error) {
      // A rate that cannot be trained with is refused before its step, so the user can mend it and go on.
      const bool canGoOn = live->loop && error.kind() == ErrorKind::Usage;
      state = dynamic_cast<const Divergence*>(&error) ? State::Diverged
                                                      : (canGoOn ? State::Paused : State::Stopped);
      problem = qt(error.what());
    }
    live->publish();
    return [this, state, problem] {
      halt(state == State::Paused && live_->stops ? State::Stopped : state);
      if (!problem.isEmpty()) emit failed(problem);
    };
  });
  emit listChanged();
}

void RunControl::halt(State state) {
  look();
  looking_.stop();
  findRun(&RunRecord::isActive)->state = state;
  if (state != State::Paused) live_.reset();
  emit listChanged();
  if (afterStopping_) std::exchange(afterStopping_, {})();
}

void RunControl::look() {
  // The charts are redrawn less often where that is slow, to keep them to a small share of one core.
  constexpr double kLargestShare = 0.03;
  std::unique_lock lock(live_->mutex);
  std::optional<RunRecord::Readings> readings = std::exchange(live_->published, std::nullopt);
  lock.unlock();
  if (!readings) return;
  const double now = threadCpuSeconds();
  const double spent = now - std::exchange(cpuSecondsAtLastLook_, now);
  looking_.setInterval(static_cast<int>(std::clamp(1000 * spent / kLargestShare, 150.0, 1500.0)));
  findRun(&RunRecord::isActive)->readings = std::move(*readings);
  emit readingsChanged();
}

void RunControl::follow(const QString& path) {
  endFollowing();
  followed_ = std::make_shared<MetricsFollower>(toPath(path));
  add({.name = QFileInfo(path).completeBaseName(), .state = State::Followed});
  following_.start(1000);
  readFollowed();
}

void RunControl::endFollowing() {
  following_.stop();
  reading_.cancel();
  if (RunRecord* record = findRun([](const RunRecord& run) { return run.state == State::Followed; })) {
    record->state = record->readings.latest.step >= std::max<std::int64_t>(record->readings.totalSteps, 1)
                        ? State::Finished
                        : State::Stopped;
    emit listChanged();
  }
}

void RunControl::readFollowed() {
  if (reading_.isRunning()) return;
  reading_.start({}, [this, file = followed_](const Progress& progress) -> Job::Finish {
    if (!file->readMore(progress)) return [] {};
    return [this, file] {
      findRun([](const RunRecord& run) { return run.state == State::Followed; })->readings = {
          file->history(), file->latest(), file->totalSteps(), file->validation()};
      emit readingsChanged();
      if (file->totalSteps() > 0 && file->latest().step >= file->totalSteps()) endFollowing();
    };
  });
}

}  // namespace gw
