#include "core/layout/edge_labels.h"

#include <algorithm>
#include <map>

namespace gw {

std::vector<EdgeLabel> placeLabels(const Layout& layout, const Row& row, double left, double right,
                                   const std::function<double(int net)>& widthOf) {
  constexpr double kClearance = 4;
  constexpr double kWidestBeside = 130;
  std::vector<double> lines;
  std::map<int, std::vector<double>> starts;
  for (int index = row.firstLink; index < row.endLink; ++index) {
    const Link& link = layout.links[index];
    lines.push_back(link.from.x);
    if (link.previous < 0 && link.from.x >= left && link.from.x <= right)
      starts[link.net].push_back(link.from.x);
  }
  std::ranges::sort(lines);
  const auto linesThrough = [&](const Rect& rect) {
    return std::ranges::lower_bound(lines, rect.right() + kClearance - 1) -
           std::ranges::upper_bound(lines, rect.x - kClearance + 1);
  };
  std::vector<EdgeLabel> labels;
  const auto isTaken = [&](const Rect& rect) {
    return std::ranges::any_of(labels, [&](const EdgeLabel& other) {
      return other.rect.y == rect.y && other.rect.x < rect.right() + 2 * kClearance &&
             rect.x < other.rect.right() + 2 * kClearance;
    });
  };
  for (auto& [net, own] : starts) {
    const double width = widthOf(net);
    if (width <= 0) continue;
    std::ranges::sort(own, std::greater<>());
    std::optional<std::pair<std::ptrdiff_t, Rect>> best;
    // A label that is centred hides only its own line, to which it then plainly belongs.
    for (const double offset : {kClearance, -kClearance - width, -width / 2}) {
      const bool isCentred = offset == -width / 2;
      for (int line = 0; line < row.labelLines; ++line) {
        for (const double x : own) {
          const Rect rect{x + offset, row.bottom + 3 + line * Row::kLabelHeight, width,
                          Row::kLabelHeight - 3};
          const std::ptrdiff_t cost =
              2 * linesThrough(rect) - (isCentred ? (width > kWidestBeside ? 3 : 1) : 0);
          if ((!best || cost < best->first) && !isTaken(rect)) best = {cost, rect};
        }
      }
    }
    if (best) labels.push_back({net, best->second});
  }
  return labels;
}

}  // namespace gw
