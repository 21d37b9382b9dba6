#pragma once

#include <functional>
#include <optional>

#include <QRectF>

#include "ui/graph/canvas/scene.h"

class QPainter;

namespace gw {

/// A moment on the way from one drawing to the next.
struct Glide {
  /// Where a box's centre was; nothing for a box that fades in.
  std::function<std::optional<QPointF>(int box)> startOf;
  double progress = 1;
};

/// Measures text in the canvas's fonts. The result may be used on any thread.
BoxMetrics canvasMetrics();

QRectF toQRect(const Rect& rect);

/// Paints what lies in `visible`, in the drawing's coordinates, with as much detail as `scale` can show.
void paintScene(QPainter& painter, const Scene& scene, const QRectF& visible, double scale,
                const Glide& glide = {});

}  // namespace gw
