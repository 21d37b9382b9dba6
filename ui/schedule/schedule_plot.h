#pragma once

#include <map>

#include "core/schedule/trace.h"
#include "ui/common/plot.h"
#include "ui/schedule/schedule_document.h"

namespace gw {

/// The colour of the schedule with that index, in the plot and in the list.
QColor scheduleColor(std::size_t index);

/// The shown schedules over the iterations of the run, with handles on the current one.
class SchedulePlot : public Plot {
  Q_OBJECT

 public:
  explicit SchedulePlot(ScheduleDocument& document);

  void fit();
  void setLogarithmic(bool isLog);
  void setSnapping(bool snaps) { snaps_ = snaps; }
  void zoomBy(double factor, double fixedX);
  /// Pans until a position of the current schedule is in view.
  void reveal(double position);

  QPointF pixelOf(const Handle& handle) const;
  /// The lines of the read-out at the pointer; none while it is outside the plot.
  QStringList readout() const;
  const std::vector<ScheduleWarning>& warnings() const { return warnings_; }

 signals:
  void warningsChanged();

 protected:
  void paintOverlay(QPainter& painter) const override;
  bool event(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  /// The selected handles as they were when a move began.
  struct Grip {
    Schedule schedule;
    std::vector<Handle> handles;
    Handle leader;
  };

  struct Drag {
    QPointF pressed;
    Scale iterations;
    /// Without one it pans, or draws a band.
    std::optional<Grip> grip;
    bool isBand = false;
    bool hasMoved = false;
    int gesture = newGesture();
  };

  struct Traced {
    Schedule schedule;
    TrainingRun run;
    Scale iterations;
    QList<QPointF> points;
  };

  std::vector<std::size_t> shownEntries() const;
  bool usesRightAxis(std::size_t entry) const;
  bool isOnRight() const { return usesRightAxis(document_.current()); }
  double iterationsPerPosition() const;
  const QList<QPointF>& traceOf(std::size_t entry);
  Scale wholeRun() const;
  Scale fittingValues(bool onRight);
  void showSchedules();
  void showIterations(Scale iterations);
  void findWarnings();

  std::vector<Handle> visibleHandles() const;
  void paintMarks(QPainter& painter) const;
  void paintHandles(QPainter& painter) const;
  void paintReadout(QPainter& painter, const QStringList& lines, QPointF at) const;

  std::optional<Handle> handleAt(QPointF pixel) const;
  Grip gripOn(const Handle& leader) const;
  Aim positionAim(double x, double slackPixels) const;
  Aim valueAim(double y, double slackPixels) const;
  void moveBy(const Grip& grip, QPointF pixels, double slackPixels, int gesture);
  void selectInBand(const QRectF& band);
  void selectNeighbour(int direction);

  ScheduleDocument& document_;
  bool isLog_ = false;
  bool snaps_ = true;
  /// Until the user zooms or pans, the axes follow the schedules.
  bool isFitted_ = true;
  Scale iterations_;
  /// Left and right.
  std::array<std::optional<Scale>, 2> values_;
  std::map<std::size_t, Traced> traces_;
  std::vector<ScheduleWarning> warnings_;
  std::optional<QPointF> pointer_;
  std::optional<Handle> hovered_;
  std::optional<Drag> drag_;
};

}  // namespace gw
