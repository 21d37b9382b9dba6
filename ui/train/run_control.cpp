#include "ui/train/run_control.h"

#include <ctime>

#include <QFileInfo>
#include <QRandomGenerator>

#include "ui/common/text.h"

namespace gw {
namespace {

double threadCpuSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

std::uint64_t newRunId() {
  return QRandomGenerator::global()->generate64() >> 12U;
}

}  // namespace

RunControl::RunControl() {
  connect(&looking_, &QTimer::timeout, this, &RunControl::look);
  connect(&following_, &QTimer::timeout, this, &RunControl::readFollowed);
  connect(&training_, &Job::failed, this, [this](const QString& message) {
    halt();
    emit failed(message);
  });
  connect(&reading_, &Job::failed, this, [this](const QString& message) {
    endFollowing();
    emit failed(message);
  });
}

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
  if (std::exchange(runs_.at(index).isShown, isShown) != isShown) runs_.at(index).isSetAside = false;
  emit listChanged();
}

void RunControl::remove(std::size_t index) {
  if (index >= runs_.size() || runs_[index].isActive()) return;
  if (runs_[index].state == RunState::Followed) endFollowing();
  runs_.erase(runs_.begin() + static_cast<std::ptrdiff_t>(index));
  if (selected_ >= index && selected_ > 0) --selected_;
  emit listChanged();
}

void RunControl::add(RunRecord record) {
  if (runs_.size() >= Training::kMostRuns) remove(runs_.front().isActive() ? 1 : 0);
  if (record.id == 0) record.id = newRunId();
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
  session_.reset();
  afterStopping_ = {};
  runs_.clear();
  selected_ = runsSoFar_ = 0;
  for (const StoredRun& run : runs) add(RunRecord::of(run));
  emit listChanged();
}

void RunControl::begin(RunStart start) {
  if (active()) return;
  const Checkpoint* from = start.checkpoint.get();
  RunRecord* continued = findRun([&](const RunRecord& run) {
    return from && run.id == from->runId && run.state == RunState::Stopped &&
           run.readings.latest.step <= from->steps;
  });
  start.options.runId = continued ? continued->id : newRunId();
  session_ = std::make_shared<TrainingSession>(start);
  RunRecord record{.task = start.network,
                   .readings = *session_->takeReadings(),
                   .id = start.options.runId,
                   .stepsPerEpoch = start.run().iterationsPerEpoch(),
                   .facts = factsOf(start)};
  if (record.task) record.classNames = record.task->targets.classNames;
  for (RunRecord& other : runs_) {
    if (!other.isShown && !other.isSetAside) continue;
    other.isShown = areComparable(other.facts, record.facts);
    other.isSetAside = !other.isShown;
  }
  if (!continued) return add(std::move(record));
  record.name = continued->name;
  record.colorIndex = continued->colorIndex;
  *continued = std::move(record);
  selected_ = continued - runs_.data();
  emit listChanged();
}

void RunControl::resume() {
  launch(INT64_MAX);
}

void RunControl::step() {
  launch(1);
}

void RunControl::pause() {
  if (session_) session_->setPaused(true);
}

void RunControl::stop() {
  if (!active()) return;
  session_->stop();
  if (!training_.isRunning()) halt();
}

void RunControl::stopThen(std::function<void()> proceed) {
  if (!active()) return proceed();
  afterStopping_ = std::move(proceed);
  stop();
}

void RunControl::steer(ScheduleSet schedules) {
  if (session_) session_->steer(std::move(schedules));
}

void RunControl::launch(std::int64_t steps) {
  if (!active() || training_.isRunning()) return;
  session_->setPaused(false);
  findRun(&RunRecord::isActive)->state = RunState::Running;
  cpuSecondsAtLastLook_ = threadCpuSeconds();
  looking_.start(150);
  training_.start({}, [this, session = session_, steps](const Progress& progress) {
    // Only for cancelling: a report for each node would keep the window's thread busy.
    session->train(steps, progress.slice(0, 0));
    return [this] { halt(); };
  });
  emit listChanged();
}

void RunControl::halt() {
  const RunState state = session_->state();
  look();
  looking_.stop();
  findRun(&RunRecord::isActive)->state = state;
  if (state != RunState::Paused) session_.reset();
  emit listChanged();
  if (afterStopping_) std::exchange(afterStopping_, {})();
}

void RunControl::look() {
  // The charts are redrawn less often where that is slow, to keep them to a small share of one core.
  constexpr double kLargestShare = 0.03;
  std::optional<RunReadings> readings = session_->takeReadings();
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
  add({.name = QFileInfo(path).completeBaseName(), .state = RunState::Followed});
  following_.start(1000);
  readFollowed();
}

void RunControl::endFollowing() {
  following_.stop();
  reading_.cancel();
  if (RunRecord* record = findRun([](const RunRecord& run) { return run.state == RunState::Followed; })) {
    record->state = record->readings.latest.step >= std::max<std::int64_t>(record->readings.totalSteps, 1)
                        ? RunState::Finished
                        : RunState::Stopped;
    emit listChanged();
  }
}

void RunControl::readFollowed() {
  if (reading_.isRunning()) return;
  reading_.start({}, [this, file = followed_](const Progress& progress) -> Job::Finish {
    if (!file->readMore(progress)) return [] {};
    return [this, file] {
      RunRecord& record = *findRun([](const RunRecord& run) { return run.state == RunState::Followed; });
      record.readings = {file->history(), file->latest(), file->totalSteps(), file->validation()};
      if (const std::optional<BestEpoch>& best = file->history().best; best && best->epoch > 0)
        record.stepsPerEpoch = best->step / best->epoch;
      emit readingsChanged();
      if (file->totalSteps() > 0 && file->latest().step >= file->totalSteps()) endFollowing();
    };
  });
}

}  // namespace gw
