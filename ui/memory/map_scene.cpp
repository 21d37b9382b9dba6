#include "ui/memory/map_scene.h"

#include <algorithm>

namespace gw {

MapScene::MapScene(std::shared_ptr<const MappedPlan> shown, std::optional<std::int64_t> limit)
    : planned(std::move(shown)), budget(limit) {
  if (!planned || !budget) return;
  for (const std::size_t tensor : planned->map.inTheWayOf(*budget)) {
    isInTheWay.resize(planned->plan().tensors.size());
    isInTheWay[tensor] = true;
  }
}

MapArea MapScene::wholeArea() const {
  const auto arena = static_cast<double>(std::max<std::int64_t>(planned->plan().arenaBytes(), 1));
  // A far larger budget would flatten the map, so its tag waits at the top instead.
  const double top = std::clamp(
      std::max(static_cast<double>(budget.value_or(0)), (arena + static_cast<double>(mostScratch)) / 1.15),
      arena, 2 * arena);
  return {static_cast<double>(planned->map.firstStep()), static_cast<double>(planned->map.endStep()), 0,
          1.2 * top};
}

MapFrame::MapFrame(const QRectF& bounds, const MapArea& shown)
    : plot(bounds.adjusted(66, 12, -16, -32)), view(shown) {}

QRectF MapFrame::rectOf(const MapArea& area) const {
  return {QPointF(xOf(std::max(area.left, view.left)), yOf(std::min(area.top, view.top))),
          QPointF(xOf(std::min(area.right, view.right)), yOf(std::max(area.bottom, view.bottom)))};
}

}  // namespace gw
