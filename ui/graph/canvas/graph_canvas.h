#pragma once

#include <functional>
#include <optional>

#include <QWidget>

#include "ui/graph/canvas/graph_painter.h"
#include "ui/graph/canvas/section_gutter.h"

class QVariantAnimation;

namespace gw {

class Minimap;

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

  enum class Transition : std::uint8_t {
    Cut,
    /// What is in the middle of the view stays put, and the other boxes glide to their new places.
    Glide,
  };

  GraphCanvas();

  const Scene& scene() const { return scene_; }
  void setScene(Scene scene, Transition transition = Transition::Cut);
  void setSelected(std::vector<int> boxes);
  void setFacts(std::shared_ptr<const FactTable> facts, std::shared_ptr<const FactTable> laterFacts);
  void setHeat(std::vector<std::optional<double>> heat);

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
  QRectF visibleRect() const;
  SectionGutter gutter() const { return {*scene_.drawing, visibleRect(), camera_.scale}; }

 signals:
  void movedByUser(const gw::Camera& from);
  /// -1 for the background.
  void boxPicked(int box);
  /// With Ctrl and a click, or Shift and a drag or an arrow.
  void boxesAdded(const std::vector<int>& boxes);
  /// The selected box was double-clicked.
  void openRequested();
  void sectionClicked(const std::string& path);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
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
  int boxAt(QPointF pixel) const;
  void moveCamera(Camera camera);
  void panBy(QPointF pixels);
  void scrollTo(double y);
  void walk(int key, bool extends);

  void updateMinimap();
  void keepPlace(const Drawing& old);
  Glide glide() const;

  Scene scene_;
  Camera camera_;
  QString placeholder_;
  std::function<QString(int)> toolTipOf_;
  std::optional<Drag> drag_;
  /// Where the arrows last led, which a selection of several boxes does not tell.
  int walkedTo_ = -1;
  Minimap* minimap_;
  /// While boxes glide: what was shown before, and how.
  std::shared_ptr<const Drawing> former_;
  Camera formerCamera_;
  QVariantAnimation* gliding_;
  /// Where a group was last opened or closed. That place stays put through the change.
  std::optional<QPointF> pivot_;
};

}  // namespace gw
