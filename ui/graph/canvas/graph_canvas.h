#pragma once

#include <functional>

#include "ui/graph/canvas/scene_view.h"

namespace gw {

/// Turns the pointer and the keys into camera moves and picks.
class GraphCanvas : public SceneView {
  Q_OBJECT

 public:
  void setToolTipSource(std::function<QString(int box)> source) { toolTipOf_ = std::move(source); }

  void clearPickedEdge();

 signals:
  /// `reader` is the one box that it leads to, or -1.
  void edgePicked(const gw::Cargo& cargo, int reader);
  /// The picked edge was dragged onto a box.
  void edgeDropped(int box);
  /// -1 for the background.
  void boxPicked(int box);
  /// With Ctrl and a click, or Shift and a drag or an arrow.
  void boxesAdded(const std::vector<int>& boxes);
  /// The selected box was double-clicked.
  void openRequested();
  void frameClicked(const std::string& path);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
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
    bool holdsEdge = false;
  };

  int frameTitleAt(QPointF pixel) const;
  int edgeAt(QPointF pixel) const;
  void pickAt(QPointF pixel);
  bool hasPickedEdge() const { return pickedLink_ >= 0 && pickedIn_.lock() == scene().drawing; }
  void paintPickedEdge(QPainter& painter) const;
  void walk(int key, bool extends);

  std::function<QString(int)> toolTipOf_;
  std::optional<Drag> drag_;

  int pickedLink_ = -1;
  std::weak_ptr<const Drawing> pickedIn_;
  /// Where the arrows last led, which a selection of several boxes does not tell.
  int walkedTo_ = -1;
};

}  // namespace gw
