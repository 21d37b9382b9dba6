#pragma once

#include <set>

#include <QObject>

#include "core/schedule/dl4j.h"
#include "core/schedule/handles.h"
#include "core/schedule/schedule_file.h"
#include "ui/common/undoable.h"

namespace gw {

/// The schedules being edited, and what is selected in them. An edit that breaks a rule is refused by signal.
class ScheduleDocument : public QObject {
  Q_OBJECT

 public:
  ScheduleDocument();

  const ScheduleSet& set() const { return shown_; }
  const TrainingRun& run() const { return set().run; }
  QUndoStack& history() { return set_.history(); }
  bool hasUnsavedEdits() const { return !set_.history().isClean(); }
  /// With `followsTraining`, Train's run takes the place of the set's own once there is one.
  void replace(ScheduleSet set, bool followsTraining = false);
  /// Whether it is still the schedule that a new window starts with.
  bool isStarter() const;

  const std::optional<TrainingRun>& trainingRun() const { return trainingRun_; }
  void setTrainingRun(const TrainingRun& run);
  /// Until the user changes the run.
  bool followsTraining() const { return followsTraining_ && trainingRun_; }
  void setFollowsTraining(bool follows);

  /// The DL4J network that the schedules' pointers lead into; null if none is known.
  const Dl4jNetwork* network() const { return network_ ? &*network_ : nullptr; }
  void setNetwork(std::optional<Dl4jNetwork> network);
  /// Where that network resumes, in the current schedule's positions.
  std::int64_t resumePosition() const { return network_ ? network_->countIn(schedule().unit()) : 0; }

  /// The schedule that has the handles, and its part that the form shows.
  std::size_t current() const { return current_; }
  const NamedSchedule& entry() const { return set().entries[current_]; }
  const Schedule& schedule() const { return entry().schedule; }
  const PartPath& partPath() const { return part_; }
  const Schedule& part() const { return *schedule().partAt(part_); }
  /// The run in the schedule's own positions.
  double length() const { return static_cast<double>(run().lengthIn(schedule().unit())); }
  void setCurrent(std::size_t index);
  void showPart(PartPath path);

  const std::set<HandleId>& selection() const { return selection_; }
  /// The form follows it to its part.
  void select(std::set<HandleId> handles);
  /// Of the part that the form shows.
  std::vector<std::size_t> selectedPoints() const;

  /// Changes with the same `gesture` make one undo step. False if the change was refused.
  bool edit(const QString& description, const std::function<void(ScheduleSet&)>& change, int gesture = -1);
  bool editEntry(const QString& description, const std::function<void(NamedSchedule&)>& change,
                 int gesture = -1);
  bool editPart(const QString& description, const std::function<Schedule(const Schedule&)>& change);

  void addSchedule(NamedSchedule added);
  void removeSchedule();
  /// Gives the schedule to all of a network's places for its role, or without a network to all others with
  /// that role.
  void copyToSameRole();
  /// A place that is taken away stays as the network has it.
  void setGiven(const std::vector<std::string>& pointers, bool isGiven);
  void setStartsAtResume(bool startsThere);
  /// The curve stays, as far as whole epochs allow.
  void countIn(ScheduleUnit unit);

  /// The position counts from the start of the part.
  void addPoint(SchedulePoint point);
  /// Halfway to the point after the selected one, or beyond the last.
  void addPointAfterSelection();
  void changePoint(std::size_t index, SchedulePoint point);
  bool hasPoints() const { return part().kind().points != ScheduleKind::Points::None; }
  bool canRemovePoints() const;
  void removePoints();
  /// Rows with position 0 replace the points, and others join them. A constructor's call replaces the
  /// schedule.
  void paste(const QString& text);
  /// The selected points or else all of them, as a spreadsheet takes them.
  QString pointsAsText() const;

 signals:
  void replaced();
  void changed();
  /// Also for another current schedule or part.
  void selectionChanged();
  void refused(const QString& reason);
  /// What an edit had to assume or round.
  void remarked(const QString& text);

 private:
  void takeChange();
  void dropStaleSelection();
  void pasteTable(NamedSchedule& edited, const std::string& table) const;
  void remark(const Notes& notes);
  void selectPointAt(double position);

  Undoable<ScheduleSet> set_;
  /// The same, with the run that it follows.
  ScheduleSet shown_;
  std::optional<TrainingRun> trainingRun_;
  bool followsTraining_ = true;
  std::optional<Dl4jNetwork> network_;
  std::size_t current_ = 0;
  PartPath part_;
  std::set<HandleId> selection_;
};

}  // namespace gw
