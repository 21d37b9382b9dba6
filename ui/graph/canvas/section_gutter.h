#pragma once

#include <vector>

#include <QRectF>

#include "core/layout/drawing.h"

class QPainter;

namespace gw {

/// The strips along a canvas's left edge that name the open groups beside them, one lane for each depth.
class SectionGutter {
 public:
  struct Strip {
    const Section* section;
    /// In pixels, cut off at the canvas's edges.
    QRectF rect;
  };

  SectionGutter(const Drawing& drawing, const QRectF& visible, double scale);

  const std::vector<Strip>& strips() const { return strips_; }

  /// Null if there is none.
  const Section* sectionAt(QPointF pixel) const;
  void paint(QPainter& painter) const;

 private:
  std::vector<Strip> strips_;
};

}  // namespace gw
