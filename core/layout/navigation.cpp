#include "core/layout/navigation.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

namespace gw {
namespace {

int nearestOf(const Layout& layout, const std::vector<int>& boxes, Point point) {
  if (boxes.empty()) return -1;
  return std::ranges::min(boxes, {}, [&](int box) {
    return std::hypot(layout.boxes[box].center().x - point.x, layout.boxes[box].center().y - point.y);
  });
}

}  // namespace

int neighbourOf(const Drawing& drawing, int box, Direction direction) {
  const Layout& layout = drawing.layout;
  if (direction == Direction::Left || direction == Direction::Right) {
    const std::vector<int>& row = layout.rows[layout.rowAt(layout.boxes[box].y)].boxes;
    const std::ptrdiff_t next =
        std::ranges::find(row, box) - row.begin() + (direction == Direction::Left ? -1 : 1);
    return next >= 0 && next < std::ssize(row) ? row[next] : -1;
  }
  std::vector<int> linked;
  for (const Net& net : drawing.nets) {
    if (direction == Direction::Down && net.source == box)
      std::ranges::copy(net.readers, std::back_inserter(linked));
    if (direction == Direction::Up && std::ranges::count(net.readers, box) > 0) linked.push_back(net.source);
  }
  return nearestOf(layout, linked, layout.boxes[box].center());
}

int nearestBox(const Layout& layout, Point point) {
  return layout.rows.empty() ? -1 : nearestOf(layout, layout.rows[layout.rowAt(point.y)].boxes, point);
}

std::vector<int> boxesWithin(const Layout& layout, const Rect& area) {
  const auto overlaps = [&](int index) {
    const Rect& box = layout.boxes[index];
    return box.right() > area.x && box.x < area.right() && box.bottom() > area.y && box.y < area.bottom();
  };
  std::vector<int> boxes;
  for (int row = layout.rowAt(area.y); row <= layout.rowAt(area.bottom()) && !layout.rows.empty(); ++row)
    std::ranges::copy_if(layout.rows[row].boxes, std::back_inserter(boxes), overlaps);
  return boxes;
}

bool isMostlyBlank(const Layout& layout, const Rect& view) {
  if (layout.rows.empty()) return false;
  const auto first = layout.rows.begin() + layout.rowAt(view.y);
  const auto end = layout.rows.begin() + layout.rowAt(view.bottom()) + 1;
  const auto isInView = [&](int box) {
    return layout.boxes[box].center().x > view.x && layout.boxes[box].center().x < view.right();
  };
  return 4 * std::count_if(first, end,
                           [&](const Row& row) { return std::ranges::any_of(row.boxes, isInView); }) <
         end - first;
}

double middleOfRows(const Layout& layout, double top, double bottom, double width) {
  std::vector<Rect> boxes;
  for (int row = layout.rowAt(top); row <= layout.rowAt(bottom) && row < std::ssize(layout.rows); ++row) {
    for (const int box : layout.rows[row].boxes) boxes.push_back(layout.boxes[box]);
  }
  std::ranges::sort(boxes, {}, &Rect::x);
  double middle = layout.size.width / 2;
  std::size_t most = 0;
  for (std::size_t first = 0, last = 0; last < boxes.size(); ++last) {
    while (first < last && boxes[last].right() - boxes[first].x > width) ++first;
    if (last - first + 1 <= most) continue;
    most = last - first + 1;
    middle = (boxes[first].x + boxes[last].right()) / 2;
  }
  return middle;
}

int linkAt(const Layout& layout, Point point, double reach) {
  constexpr int kSamples = 64;
  if (layout.rows.empty()) return -1;
  const Row& row = layout.rows[layout.rowAt(point.y)];
  int nearest = -1;
  for (int index = row.firstLink; index < row.endLink; ++index) {
    const Link& link = layout.links[index];
    const Bend bend = layout.bendOf(link);
    const auto note = [&](Point on) {
      const double distance = std::hypot(on.x - point.x, on.y - point.y);
      if (distance < reach) std::tie(reach, nearest) = std::pair(distance, index);
    };
    note({link.from.x, std::min(std::max(point.y, link.from.y), bend.from.y)});
    note({link.to.x, std::min(std::max(point.y, bend.to.y), link.to.y)});
    for (int sample = 0; sample <= kSamples; ++sample) note(bend.at(1.0 * sample / kSamples));
  }
  return nearest;
}

std::vector<int> readersBeyond(const Layout& layout, int link) {
  std::set<int> way{link};
  std::vector<int> readers;
  for (int index = link; index < std::ssize(layout.links); ++index) {
    if (index != link && !way.contains(layout.links[index].previous)) continue;
    way.insert(index);
    if (layout.links[index].reader >= 0) readers.push_back(layout.links[index].reader);
  }
  return readers;
}

}  // namespace gw
