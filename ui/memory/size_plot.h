#pragma once

#include "ui/common/plot.h"
#include "ui/memory/memory_document.h"

class QComboBox;
class QLabel;
class QStackedWidget;

namespace gw {

/// The arena's size against one dimension. Clicking a point binds that size.
class SizePlot : public Plot {
  Q_OBJECT

 public:
  explicit SizePlot(MemoryDocument& document);

  QPointF pixelOf(const ArenaAtSize& point) const;

 protected:
  void paintOverlay(QPainter& painter) const override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void showPoints();
  std::optional<std::size_t> pointNear(QPointF pixel) const;
  void bind(std::size_t point);

  MemoryDocument& document_;
  std::vector<ArenaAtSize> points_;
  /// The bytes that the axis counts in.
  double unit_ = 1;
  std::optional<std::size_t> present_;
  std::optional<std::size_t> hovered_;
};

/// The plot with the choice of its dimension, or the reason why there is none.
class SizePlotPanel : public QWidget {
  Q_OBJECT

 public:
  explicit SizePlotPanel(MemoryDocument& document);

 private:
  void refresh();

  MemoryDocument& document_;
  QComboBox* dims_;
  QStackedWidget* pages_;
  QLabel* note_;
};

}  // namespace gw
