#pragma once

#include <memory>
#include <set>
#include <unordered_set>
#include <vector>

#include <QRectF>
#include <QString>

#include "core/layout/drawing.h"
#include "core/ops/fact_table.h"
#include "core/reduce/provenance.h"

class QPainter;

namespace gw {

/// A drawing with what the reduction and the user have marked in it.
struct Scene {
  std::shared_ptr<const Drawing> drawing;
  /// One per box, or none at all.
  std::vector<Change> changes;
  std::unordered_set<NodeId> removedConstants;
  std::set<NodeId> pinned;
  std::vector<int> selected;
  /// Null until the shapes are known.
  std::shared_ptr<const FactTable> facts;

  /// The shape of the tensor that a net carries; "?" if even its rank is unknown.
  QString labelOf(int net) const;
};

/// Measures text in the canvas's fonts. The result may be used on any thread.
BoxMetrics canvasMetrics();

QRectF toQRect(const Rect& rect);

/// Paints what lies in `visible`, in the drawing's coordinates, with as much detail as `scale` can show.
void paintScene(QPainter& painter, const Scene& scene, const QRectF& visible, double scale);

}  // namespace gw
