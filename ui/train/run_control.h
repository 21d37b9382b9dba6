#pragma once

#include <QTimer>

#include "core/train/loop/steered_run.h"
#include "ui/common/job.h"
#include "ui/train/run_record.h"

namespace gw {

/// The runs so far, of which at most one is active. That one trains on a thread of its own, and is looked at
/// a few times a second.
class RunControl : public QObject {
  Q_OBJECT

 public:
  RunControl();

  const std::vector<RunRecord>& runs() const { return runs_; }
  /// Null if there is none.
  const RunRecord* active() const;
  bool isRunning() const { return active() && active()->state == RunState::Running; }
  const RunRecord* selected() const { return selected_ < runs_.size() ? &runs_[selected_] : nullptr; }
  std::size_t selectedIndex() const { return selected_; }
  void select(std::size_t index);
  void label(std::size_t index, const QString& name, bool isShown);
  /// Unless it is active.
  void remove(std::size_t index);

  /// In the place of all runs, an active one too.
  void restore(const std::vector<StoredRun>& runs);

  /// Adds a run that is paused before its next step, or goes on with the stopped one that the checkpoint is
  /// of.
  void begin(RunStart start);
  void resume();
  void step();
  void pause();
  void stop();
  /// Calls `proceed` once no run is active.
  void stopThen(std::function<void()> proceed);
  /// From the next step on.
  void steer(ScheduleSet schedules);

  /// Adds a run that another process writes its metrics for.
  void follow(const QString& path);

 signals:
  /// Runs came or went, or their names, their states or the selection changed.
  void listChanged();
  void readingsChanged();
  void failed(const QString& message);

 private:
  void add(RunRecord record);
  RunRecord* findRun(const std::function<bool(const RunRecord&)>& matches);
  void launch(std::int64_t steps);
  void halt();
  void look();
  void readFollowed();
  void endFollowing();

  std::vector<RunRecord> runs_;
  std::size_t selected_ = 0;
  std::size_t runsSoFar_ = 0;
  std::shared_ptr<TrainingSession> session_;
  std::shared_ptr<MetricsFollower> followed_;
  std::function<void()> afterStopping_;
  QTimer looking_;
  QTimer following_;
  double cpuSecondsAtLastLook_ = 0;
  Job training_;
  Job reading_;
};

}  // namespace gw
