#pragma once

#include <optional>

#include "ui/common/plot.h"
#include "ui/schedule/schedule_document.h"

namespace gw {

/// The schedule as steps, with a handle on each point.
class SchedulePlot : public Plot {
  Q_OBJECT

 public:
  explicit SchedulePlot(ScheduleDocument& document);

  void fit();
  QPointF handlePixel(std::size_t index) const;

 protected:
  void paintOverlay(QPainter& painter) const override;
  bool event(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Drag {
    QPointF pressed;
    QRectF range;
    /// Empty while panning.
    std::optional<std::size_t> index;
    SchedulePoint start;
    int gesture = 0;
  };

  void showSchedule();
  void paintReadout(QPainter& painter, std::size_t index) const;
  QRectF fittingRange() const;
  std::optional<std::size_t> handleAt(QPointF pixel) const;
  void zoomBy(double factor, double fixedX);
  void showPositions(double first, double width);

  /// `start` moved by some pixels, to round numbers. A coordinate that barely moves stays exact.
  void move(std::size_t index, SchedulePoint start, QPointF pixels, int gesture);
  SchedulePoint roundedPointAt(QPointF pixel) const;

  ScheduleDocument& document_;
  std::optional<Drag> drag_;
  std::optional<std::size_t> hovered_;
  bool isFitted_ = true;
};

}  // namespace gw
