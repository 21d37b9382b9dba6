#pragma once

#include <QWidget>

#include "ui/memory/map_painter.h"

namespace gw {

/// Shows one memory map, and turns the pointer and the keys into requests.
class MapCanvas : public QWidget {
  Q_OBJECT

 public:
  MapCanvas();

  const MapScene& scene() const { return scene_; }
  void setScene(MapScene scene);
  /// The bytes at the top of the fitted map, which two maps share.
  void setTop(double bytes);

  /// The part in view, with steps and bytes as fractions of the whole.
  const MapArea& zoom() const { return zoom_; }
  void setZoom(MapArea zoom);
  void zoomBy(double stepFactor, double byteFactor, QPointF pivot);
  /// Pans until the step is in view.
  void reveal(std::int64_t step);

  MapFrame frame() const;
  bool isDraggingBudget() const { return drag_ && drag_->kind == Drag::Kind::Budget; }

 signals:
  void zoomChanged();
  void tensorPicked(std::optional<std::size_t> tensor);
  void stepPicked(std::int64_t step);
  /// The moves of one drag have the same gesture.
  void budgetDragged(std::int64_t bytes, int gesture);
  void budgetReleased();
  void openRequested();

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Drag {
    enum class Kind : std::uint8_t { Pan, Cursor, Budget };

    Kind kind;
    QPointF pressed;
    QPointF last;
    int gesture;
    bool hasMoved = false;
  };

  Drag::Kind dragKindAt(QPointF position) const;
  std::optional<std::size_t> tensorAt(QPointF position) const;
  std::int64_t stepAt(QPointF position) const;
  std::int64_t budgetAt(QPointF position) const;
  void panBy(QPointF pixels);
  void pickNeighbour(bool isUpwards);
  void hover(std::optional<std::size_t> tensor);

  MapScene scene_;
  double top_ = 1;
  MapArea zoom_;
  std::optional<Drag> drag_;
};

}  // namespace gw
