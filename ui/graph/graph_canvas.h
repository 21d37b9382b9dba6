#pragma once

#include <functional>
#include <optional>

#include <QWidget>

#include "ui/graph/graph_painter.h"

class QScrollBar;

namespace gw {

/// What part of a drawing is in view.
struct Camera {
  QPointF center;
  double scale = 1;
};

/// Shows a Scene, and turns the pointer and the keys into camera moves and picks.
class GraphCanvas : public QWidget {
  Q_OBJECT

 public:
  static constexpr double kReadableScale = 0.9;

  GraphCanvas();

  const Scene& scene() const { return scene_; }
  void setScene(Scene scene);
  void setSelected(std::vector<int> boxes);
  void setFacts(std::shared_ptr<const FactTable> facts);

  /// Shown while there is no drawing.
  const QString& placeholder() const { return placeholder_; }
  void setPlaceholder(const QString& text);
  void setToolTipSource(std::function<QString(int box)> source) { toolTipOf_ = std::move(source); }

  const Camera& camera() const { return camera_; }
  /// Does not count as the user's move.
  void setCamera(Camera camera);
  void zoomBy(double factor, QPointF fixedPixel);

  /// Moved as little as possible to leave no needless blank around the drawing.
  Camera withoutBlankEnds(Camera camera) const;
  /// Moved sideways, if it would show hardly any of the boxes at its height.
  Camera withBoxesInView(Camera camera) const;
  Camera fittingCamera() const;
  Camera startingCamera() const;

  QPointF toPixel(QPointF point) const;
  QPointF toDrawing(QPointF pixel) const;
  QRectF boxRect(int box) const;
  bool isInView(const QRectF& rect) const;

 signals:
  void movedByUser(const gw::Camera& from);
  /// -1 for the background.
  void boxPicked(int box);
  /// With Ctrl and a click, or Shift and a drag or an arrow.
  void boxesAdded(const std::vector<int>& boxes);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Drag {
    QPointF pressed;
    QPointF last;
    bool hasMoved = false;
    bool isBand = false;
  };

  QSizeF drawingSize() const;
  QRectF visibleRect() const;
  int boxAt(QPointF pixel) const;
  void moveCamera(Camera camera);
  void panBy(QPointF pixels);
  void scrollTo(double y);
  void walk(int key, bool extends);
  std::vector<int> boxesIn(const QRectF& pixels) const;
  void updateScrollBar();

  Scene scene_;
  Camera camera_;
  QString placeholder_;
  std::function<QString(int)> toolTipOf_;
  std::optional<Drag> drag_;
  /// Where the arrows last led, which a selection of several boxes does not tell.
  int walkedTo_ = -1;
  QScrollBar* scrollBar_;
};

}  // namespace gw
