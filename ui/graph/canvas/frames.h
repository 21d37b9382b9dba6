#pragma once

#include <vector>

#include <QRectF>

#include "core/layout/drawing.h"

class QPainter;

/// The frames of open groups.
namespace gw {

void paintFrames(QPainter& painter, const Drawing& drawing, const QRectF& visible, double scale);
void paintFrameTitles(QPainter& painter, const Drawing& drawing, const QRectF& visible);

/// The innermost whose header is at that point, or -1.
int frameHeaderAt(const Drawing& drawing, QPointF point);

/// Along a view's top edge, the titles of the frames around its middle whose own have scrolled away.
class FrameTrail {
 public:
  struct Crumb {
    int frame;
    /// In the view's pixels.
    QRectF rect;
  };

  FrameTrail(const Drawing& drawing, const QRectF& visible, double scale);

  const std::vector<Crumb>& crumbs() const { return crumbs_; }
  /// -1 if there is none.
  int frameAt(QPointF pixel) const;
  void paint(QPainter& painter) const;

 private:
  const Drawing& drawing_;
  double width_;
  std::vector<Crumb> crumbs_;
};

}  // namespace gw
