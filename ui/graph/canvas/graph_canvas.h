#pragma once

#include <functional>

#include "ui/graph/canvas/scene_view.h"

namespace gw {

/// Turns the pointer and the keys into camera moves and picks.
class GraphCanvas : public SceneView {
  Q_OBJECT

 public:
  void setToolTipSource(std::function<QString(int box)> source) { toolTipOf_ = std::move(source); }

 signals:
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

  void walk(int key, bool extends);

  std::function<QString(int)> toolTipOf_;
  std::optional<Drag> drag_;
  /// Where the arrows last led, which a selection of several boxes does not tell.
  int walkedTo_ = -1;
};

}  // namespace gw
