#pragma once

#include <cstdint>

#include "core/layout/drawing.h"

/// Finding one's way in a drawing. Where there is no such box, these give -1.
namespace gw {

enum class Direction : std::uint8_t { Up, Down, Left, Right };

/// The nearest producer or reader, or the next box in the row.
int neighbourOf(const Drawing& drawing, int box, Direction direction);

/// Within the row at the point's height.
int nearestBox(const Layout& layout, Point point);

/// The link that passes nearest to a point, within `reach`.
int linkAt(const Layout& layout, Point point, double reach);
/// The boxes that a link leads to.
std::vector<int> readersBeyond(const Layout& layout, int link);

/// Those that reach into the area.
std::vector<int> boxesWithin(const Layout& layout, const Rect& area);

/// Whether fewer than a quarter of the rows in view have a box in view.
bool isMostlyBlank(const Layout& layout, const Rect& view);

/// Where to centre a view of the given width so that it shows the most of the rows between two heights.
double middleOfRows(const Layout& layout, double top, double bottom, double width);

}  // namespace gw
