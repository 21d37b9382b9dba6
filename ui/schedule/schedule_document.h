#pragma once

#include <set>

#include <QObject>

#include "core/schedule/handles.h"
#include "core/schedule/schedule_file.h"
#include "ui/common/undoable.h"

namespace gw {

/// The schedules being edited, and what is selected in them. An edit that breaks a rule is refused by signal.
class ScheduleDocument : public QObject {
  Q_OBJECT

 public:
  ScheduleDocument();

  const ScheduleSet& set() const { return set_.get(); }
  const TrainingRun& run() const { return set().run; }
  QUndoStack& history() { return set_.history(); }
  bool hasUnsavedEdits() const { return !set_.history().isClean(); }
  void replace(ScheduleSet set);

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
  /// Gives the schedule to all others with its role, as the layers of a DL4J network need.
  void copyToSameRole();

  /// The position counts from the start of the part.
  void addPoint(SchedulePoint point);
  /// Halfway to the point after the selected one, or beyond the last.
  void addPointAfterSelection();
  void changePoint(std::size_t index, SchedulePoint point);
  bool hasPoints() const { return part().kind().points != ScheduleKind::Points::None; }
  bool canRemovePoints() const;
  void removePoints();
  /// Rows with position 0 replace the points; others join them.
  void paste(const QString& table);
  /// The selected points or else all of them, as a spreadsheet takes them.
  QString pointsAsText() const;

 signals:
  void replaced();
  void changed();
  /// Also for another current schedule or part.
  void selectionChanged();
  void refused(const QString& reason);

 private:
  void dropStaleSelection();
  void selectPointAt(double position);

  Undoable<ScheduleSet> set_;
  std::size_t current_ = 0;
  PartPath part_;
  std::set<HandleId> selection_;
};

}  // namespace gw
