#pragma once

#include <QImage>
#include <QWidget>

#include "ui/graph/canvas/scene.h"

namespace gw {

/// The whole drawing, squeezed into a strip, with a frame around the part in view. It serves as the scroll
/// bar.
class Minimap : public QWidget {
  Q_OBJECT

 public:
  static constexpr int kWidth = 30;

  /// The scene must outlive it.
  Minimap(const Scene& scene, QWidget* parent);

  /// After the scene's boxes or colours have changed.
  void redraw();
  void setVisibleArea(const QRectF& area);

 signals:
  /// In the drawing's coordinates.
  void pointedAt(QPointF point);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  QTransform fromDrawing() const;
  QImage squeezed() const;

  const Scene& scene_;
  QRectF area_;
  QImage image_;
};

}  // namespace gw
