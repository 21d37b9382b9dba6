#pragma once

#include "ui/schedule/schedule_chart.h"

namespace gw {

/// Lets the pointer and the keys move the handles of the current schedule.
class SchedulePlot : public ScheduleChart {
  Q_OBJECT

 public:
  explicit SchedulePlot(ScheduleDocument& document);

  void setSnapping(bool snaps) { snaps_ = snaps; }
  /// A drag then draws a stroke.
  void setSketching(bool sketches);
  /// The lines of the read-out at the pointer; none while it is outside the plot.
  QStringList readout() const;

 signals:
  /// The current schedule over its run, with the stroke in the place of what lay under it.
  void sketched(const std::vector<SchedulePoint>& points);

 protected:
  void showSchedules() override;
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

  std::optional<Handle> handleAt(QPointF pixel) const;
  Grip gripOn(const Handle& leader) const;
  Aim positionAim(double x, double slackPixels) const;
  Aim valueAim(double y, double slackPixels) const;
  void moveBy(const Grip& grip, QPointF pixels, double slackPixels, int gesture);
  void selectInBand(const QRectF& band);
  void selectNeighbour(int direction);
  void extendStroke(QPointF pixel);
  void endStroke();

  ScheduleDocument& document_;
  bool snaps_ = true;
  bool sketches_ = false;
  /// A height for each column of pixels that it has passed.
  std::map<int, double> stroke_;
  std::optional<QPointF> pointer_;
  std::optional<Handle> hovered_;
  std::optional<Drag> drag_;
};

}  // namespace gw
