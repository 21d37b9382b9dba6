#pragma once

#include <optional>

#include <QWidget>

#include "ui/graph/canvas/frames.h"
#include "ui/graph/canvas/graph_painter.h"

class QVariantAnimation;

namespace gw {

class Minimap;

/// What part of a drawing is in view.
struct Camera {
  QPointF center;
  double scale = 1;
};

/// Shows a Scene through a camera, with a minimap beside it.
class SceneView : public QWidget {
  Q_OBJECT

 public:
  static constexpr double kReadableScale = 0.9;

  enum class Transition : std::uint8_t {
    Cut,
    /// What is in the middle of the view stays put, and the other boxes glide to their new places.
    Glide,
  };

  SceneView();

  const Scene& scene() const { return scene_; }
  void setScene(Scene scene, Transition transition = Transition::Cut);
  void setSelected(std::vector<int> boxes);
  void setFacts(std::shared_ptr<const FactTable> facts, std::shared_ptr<const FactTable> laterFacts);
  void setHeat(std::vector<std::optional<double>> heat);

  /// Shown while there is no drawing.
  const QString& placeholder() const { return placeholder_; }
  void setPlaceholder(const QString& text);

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
  FrameTrail trail() const { return {*scene_.drawing, visibleRect(), camera_.scale}; }

 signals:
  void movedByUser(const gw::Camera& from);

 protected:
  QSizeF drawingSize() const;
  int boxAt(QPointF pixel) const;
  /// These count as the user's moves.
  void panBy(QPointF pixels);
  void scrollTo(double y);
  void goToInput();
  /// When that frame closes, its box takes the place of that point.
  void closeOnto(int frame, QPointF point);

  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  Camera cameraOnInput(double scale) const;
  void moveCamera(Camera camera);
  void updateMinimap();
  void keepPlace(const Drawing& old);
  Glide glide() const;

  Scene scene_;
  Camera camera_;
  QString placeholder_;
  Minimap* minimap_;
  /// While boxes glide: what was shown before, and how.
  std::shared_ptr<const Drawing> former_;
  Camera formerCamera_;
  QVariantAnimation* gliding_;
  /// Where a group was last opened or closed. That place stays put through the change.
  std::optional<QPointF> pivot_;
  int closingFrame_ = -1;
};

}  // namespace gw
