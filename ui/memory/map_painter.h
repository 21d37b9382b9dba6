#pragma once

#include "ui/common/painting.h"
#include "ui/memory/map_scene.h"

namespace gw {

void paintMap(QPainter& painter, const MapScene& scene, const MapFrame& frame);
/// What the budget is dragged by. It stays inside the plot.
QRectF budgetTagOf(const MapScene& scene, const MapFrame& frame);
std::vector<LegendEntry> legendOf(const std::vector<MapScene>& scenes);

}  // namespace gw
