#pragma once

#include <QRectF>

#include "core/stages/memory_study.h"

namespace gw {

/// A plan with what the user laid over it.
struct MapScene {
  MapScene() = default;
  MapScene(std::shared_ptr<const MappedPlan> shown, std::optional<std::int64_t> limit);

  /// All of it, with room above for the labels.
  MapArea wholeArea() const;

  std::shared_ptr<const MappedPlan> planned;
  std::optional<std::int64_t> budget;
  /// By tensor; empty if none stands in the budget's way.
  std::vector<bool> isInTheWay;
  std::vector<std::size_t> selected;
  std::optional<std::size_t> hovered;
  std::optional<std::int64_t> cursor;
  /// Shows where to start dragging while there is no budget.
  bool offersBudget = false;
  /// By step, once it is known. It is drawn on top of the arena.
  std::vector<std::int64_t> scratch;
  std::int64_t mostScratch = 0;
};

/// Where a part of a map lies on the screen.
struct MapFrame {
  /// Leaves room for the axes.
  MapFrame(const QRectF& bounds, const MapArea& shown);

  double xOf(double step) const { return plot.left() + (step - view.left) / view.width() * plot.width(); }
  double yOf(double bytes) const {
    return plot.bottom() - (bytes - view.bottom) / view.height() * plot.height();
  }
  double stepAt(double x) const { return view.left + (x - plot.left()) / plot.width() * view.width(); }
  double bytesAt(double y) const { return view.bottom + (plot.bottom() - y) / plot.height() * view.height(); }
  /// Cut to the plot, since SVG output cannot be clipped.
  QRectF rectOf(const MapArea& area) const;

  QRectF plot;
  MapArea view;
};

}  // namespace gw
