#include "core/layout/layout.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/layout/layers.h"

namespace gw {
namespace {

constexpr double kLeastGap = 30;
constexpr double kLargestGap = 90;
constexpr double kPortMargin = 14;
constexpr double kPortSpacing = 10;

/// Each link enters its box as straight as it can, without landing on another.
void spreadPorts(std::vector<Link*>& entering, const Rect& box) {
  std::ranges::stable_sort(entering, {}, [](const Link* link) { return link->from.x; });
  const double low = box.x + std::min(kPortMargin, box.width / 2);
  const double high = box.right() - (low - box.x);
  const double spacing = std::min(kPortSpacing, (high - low) / static_cast<double>(entering.size()));
  double least = low;
  for (std::size_t index = 0; index < entering.size(); ++index) {
    const double wish = entering.size() == 1 && (entering[0]->from.x < low || entering[0]->from.x > high)
                            ? box.center().x
                            : entering[index]->from.x;
    const double most = high - spacing * static_cast<double>(entering.size() - 1 - index);
    entering[index]->to.x = std::max(least, std::min(wish, most));
    least = entering[index]->to.x + spacing;
  }
}

void placeRows(Layout& layout, const Layers& layers, const std::vector<double>& x,
               const std::vector<Size>& sizes) {
  double top = 0;
  for (const std::vector<int>& layer : layers.order) {
    Row& row = layout.rows.emplace_back(Row{.top = top, .bottom = top});
    double widestBend = 0;
    for (const int index : layer) {
      const Layers::Vertex& vertex = layers.vertices[index];
      for (const int next : vertex.below) widestBend = std::max(widestBend, std::abs(x[next] - x[index]));
      layout.size.width = std::max(layout.size.width, x[index] + vertex.width / 2);
      if (!vertex.isBox()) continue;
      layout.boxes[index] = {x[index] - vertex.width / 2, top, vertex.width, sizes[index].height};
      row.boxes.push_back(index);
      row.bottom = std::max(row.bottom, layout.boxes[index].bottom());
    }
    layout.size.height = row.bottom;
    top = row.bottom + std::round(std::clamp(widestBend / 8 + 20, kLeastGap, kLargestGap));
  }
}

void routeLinks(Layout& layout, const Layers& layers, const std::vector<double>& x) {
  std::vector<Layers::Edge> edges = layers.edges;
  std::ranges::stable_sort(edges, {},
                           [&](const Layers::Edge& edge) { return layers.vertices[edge.from].layer; });
  std::vector<int> arrivingLink(layers.vertices.size(), -1);
  std::vector<std::vector<Link*>> entering(layout.boxes.size());
  layout.links.reserve(edges.size());
  for (const Layers::Edge& edge : edges) {
    const Layers::Vertex& from = layers.vertices[edge.from];
    Row& row = layout.rows[from.layer];
    const int index = static_cast<int>(layout.links.size());
    if (row.endLink == 0) row.firstLink = index;
    row.endLink = index + 1;
    Link& link = layout.links.emplace_back(
        Link{.net = edge.net,
             .from = {x[edge.from], from.isBox() ? layout.boxes[edge.from].bottom() : row.top},
             .to = {x[edge.to], layout.rows[from.layer + 1].top},
             .previous = arrivingLink[edge.from]});
    if (layers.vertices[edge.to].isBox()) {
      link.reader = edge.to;
      entering[edge.to].push_back(&link);
    } else {
      arrivingLink[edge.to] = index;
    }
  }
  for (std::size_t box = 0; box < entering.size(); ++box) spreadPorts(entering[box], layout.boxes[box]);
}

}  // namespace

int Layout::rowAt(double y) const {
  return std::max(static_cast<int>(std::ranges::upper_bound(rows, y, {}, &Row::top) - rows.begin()) - 1, 0);
}

Point Bend::at(double along) const {
  const double rest = 1 - along;
  const auto blend = [&](double Point::* axis) {
    return rest * rest * (rest * from.*axis + 3 * along * firstControl().*axis) +
           along * along * (3 * rest * secondControl().*axis + along * to.*axis);
  };
  return {blend(&Point::x), blend(&Point::y)};
}

Bend Layout::bendOf(const Link& link) const {
  return {{link.from.x, rows[rowAt(link.from.y)].bottom},
          {link.to.x, link.to.y - (link.reader >= 0 ? Link::kArrowLength : 0)}};
}

int Layout::boxAt(Point point) const {
  if (rows.empty()) return -1;
  for (const int index : rows[rowAt(point.y)].boxes) {
    const Rect& box = boxes[index];
    if (point.x >= box.x && point.x <= box.right() && point.y >= box.y && point.y <= box.bottom())
      return index;
  }
  return -1;
}

Layout layOut(const std::vector<Size>& sizes, const std::vector<Net>& nets, const Progress& progress) {
  Layers layers = assignLayers(sizes, nets);
  reduceCrossings(layers, progress.slice(0, 0.7));
  std::vector<double> x = placeHorizontally(layers, progress);
  double left = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < x.size(); ++index)
    left = std::min(left, x[index] - layers.vertices[index].width / 2);
  for (double& center : x) center = std::round(center - left);

  Layout layout;
  layout.boxes.resize(sizes.size());
  placeRows(layout, layers, x, sizes);
  routeLinks(layout, layers, x);
  return layout;
}

}  // namespace gw
