#pragma once

#include <optional>

#include <QObject>

#include "core/schedule/map_schedule.h"
#include "ui/common/undoable.h"

namespace gw {

/// The schedule being edited, its file and its selected point. An edit that breaks a rule is refused by
/// signal.
class ScheduleDocument : public QObject {
  Q_OBJECT

 public:
  ScheduleDocument();

  const MapSchedule& schedule() const { return schedule_.get(); }
  QUndoStack& history() { return schedule_.history(); }
  bool hasUnsavedEdits() const { return !schedule_.history().isClean(); }

  /// Empty for a schedule that was never saved.
  const QString& path() const { return path_; }
  void replace(MapSchedule schedule, const QString& path);
  /// Throws if the file cannot be written.
  void saveAs(const QString& path);

  std::optional<std::size_t> selected() const { return selected_; }
  void select(std::optional<std::size_t> index);

  void setUnit(ScheduleUnit unit);
  void addPoint(SchedulePoint point);
  /// Halfway to the point after the selected one, or beyond the last.
  void addPointAfterSelection();
  void removeSelectedPoint();
  bool canRemoveSelectedPoint() const;

  /// Changes with the same `gesture` make one undo step.
  void changePoint(std::size_t index, SchedulePoint point, int gesture = -1);
  int newGesture() { return ++lastGesture_; }

 signals:
  void replaced();
  void changed();
  void selectionChanged();
  void refused(const QString& reason);

 private:
  void edit(const std::function<MapSchedule()>& makeEdited, const QString& description, std::int32_t selectAt,
            int gesture = -1);

  Undoable<MapSchedule> schedule_;
  QString path_;
  std::optional<std::size_t> selected_;
  int lastGesture_ = 0;
};

}  // namespace gw
