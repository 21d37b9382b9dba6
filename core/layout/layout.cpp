#include "core/layout/layout.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/layout/layers.h"

namespace gw {
namespace {

constexpr double kPortMargin = 12;
constexpr double kPortSpacing = 10;

/// Moves the ends, which come sorted, onto a box's edge and apart.
void spreadPorts(const std::vector<double*>& ends, double low, double high, double spacing) {
  spacing = std::min(spacing, std::floor((high - low) / std::max(static_cast<double>(ends.size()) - 1, 1.0)));
  for (std::size_t index = 0; index < ends.size(); ++index) {
    *ends[index] =
        std::max(low, std::min(*ends[index], high - spacing * static_cast<double>(ends.size() - 1 - index)));
    low = *ends[index] + spacing;
  }
}

/// How far frames reach above their first row and below their last, and the most that any does at each row.
struct Overhangs {
  explicit Overhangs(const Layers& layers)
      : above(layers.frames.size()), below(above), aboveRow(layers.order.size() + 1), belowRow(aboveRow) {
    constexpr double kFooterHeight = 5;
    for (std::size_t index = layers.frames.size(); index-- > 0;) {
      const Layers::Frame& frame = layers.frames[index];
      aboveRow[frame.firstLayer] =
          std::max(aboveRow[frame.firstLayer], above[index] += Cluster::kHeaderHeight);
      belowRow[frame.endLayer - 1] = std::max(belowRow[frame.endLayer - 1], below[index] += kFooterHeight);
      if (frame.parent < 0) continue;
      if (layers.frames[frame.parent].firstLayer == frame.firstLayer)
        above[frame.parent] = std::max(above[frame.parent], above[index]);
      if (layers.frames[frame.parent].endLayer == frame.endLayer)
        below[frame.parent] = std::max(below[frame.parent], below[index]);
    }
  }

  std::vector<double> above;
  std::vector<double> below;
  std::vector<double> aboveRow;
  std::vector<double> belowRow;
};

void placeRows(Layout& layout, const Layers& layers, const Placing& placing, const std::vector<Size>& sizes,
               const std::vector<int>& netsOfBox) {
  const std::vector<double>& x = placing.x;
  const Overhangs overhangs(layers);
  const auto endOfLabels = [](const Row& row) { return row.bottom + row.labelLines * Row::kLabelHeight; };
  double top = overhangs.aboveRow[0];
  for (std::size_t layer = 0; layer < layers.order.size(); ++layer) {
    Row& row = layout.rows.emplace_back(Row{.top = top, .bottom = top});
    double widestBend = 0;
    for (const int index : layers.order[layer]) {
      const Layers::Vertex& vertex = layers.vertices[index];
      for (const int next : vertex.below)
        widestBend =
            std::max(widestBend, std::abs(x[next] - x[index]) -
                                     (vertex.width + layers.vertices[next].width) / 2 + 2 * kPortMargin);
      layout.size.width = std::max(layout.size.width, x[index] + vertex.width / 2);
      if (!vertex.isBox()) continue;
      layout.boxes[index] = {x[index] - vertex.width / 2, top, vertex.width, sizes[index].height};
      row.boxes.push_back(index);
      row.bottom = std::max(row.bottom, layout.boxes[index].bottom());
      if (netsOfBox[index] > 1) row.labelLines = 2;
    }
    row.bendTop = endOfLabels(row) + overhangs.belowRow[layer];
    row.bendBottom =
        row.bendTop + std::round(widestBend > 0 ? std::clamp(widestBend / 8 + 10, 16.0, 70.0) : 8);
    layout.size.height = overhangs.belowRow[layer] > 0 ? row.bendTop : row.bottom;
    top = row.bendBottom + std::max(Link::kArrowLength, overhangs.aboveRow[layer + 1]);
  }
  for (std::size_t index = 0; index < layers.frames.size(); ++index) {
    const double y = layout.rows[layers.frames[index].firstLayer].top - overhangs.above[index];
    layout.frames.push_back(
        {placing.frameLefts[index], y, placing.frameRights[index] - placing.frameLefts[index],
         endOfLabels(layout.rows[layers.frames[index].endLayer - 1]) + overhangs.below[index] - y});
    layout.size.width = std::max(layout.size.width, placing.frameRights[index]);
  }
}

/// Links leave a box on the side that they go to, and enter the next as straight as they can.
void attachLinks(Layout& layout, const Layers& layers, const std::vector<Net>& nets,
                 const std::vector<int>& netsOfBox) {
  constexpr double kLabelSpacing = 64;
  std::vector<double*> ends;
  for (const bool leaves : {true, false}) {
    std::vector<std::tuple<int, double, Link*>> byBox;
    for (Link& link : layout.links) {
      if (leaves && link.previous < 0) byBox.emplace_back(nets[link.net].source, link.to.x, &link);
      if (!leaves && link.reader >= 0) byBox.emplace_back(link.reader, link.from.x, &link);
    }
    std::ranges::sort(byBox);
    for (auto next = byBox.begin(); next != byBox.end();) {
      const int box = std::get<int>(*next);
      for (ends.clear(); next != byBox.end() && std::get<int>(*next) == box; ++next) {
        Link& link = *std::get<Link*>(*next);
        *ends.emplace_back(leaves ? &link.from.x : &link.to.x) = std::get<double>(*next);
      }
      const Rect& rect = layout.boxes[box];
      const double margin = std::min(kPortMargin, rect.width / 2);
      double low = rect.x + margin;
      const Layers::Vertex& vertex = layers.vertices[box];
      for (int frame = vertex.frame; !leaves && frame >= 0 && layers.frames[frame].firstLayer == vertex.layer;
           frame = layers.frames[frame].parent)
        low = std::max(low,
                       std::min(layout.frames[frame].x + layers.frames[frame].titleWidth, rect.center().x));
      spreadPorts(ends, low, rect.right() - margin,
                  leaves && netsOfBox[box] > 1 ? kLabelSpacing : kPortSpacing);
    }
  }
}

void routeLinks(Layout& layout, const Layers& layers, const std::vector<double>& x) {
  std::vector<Layers::Edge> edges = layers.edges;
  std::ranges::stable_sort(edges, {},
                           [&](const Layers::Edge& edge) { return layers.vertices[edge.from].layer; });
  std::vector<int> arrivingLink(layers.vertices.size(), -1);
  layout.links.reserve(edges.size());
  for (const Layers::Edge& edge : edges) {
    const Layers::Vertex& from = layers.vertices[edge.from];
    Row& row = layout.rows[from.layer];
    const int index = static_cast<int>(layout.links.size());
    if (row.endLink == 0) row.firstLink = index;
    row.endLink = index + 1;
    layout.links.push_back({.net = edge.net,
                            .from = {x[edge.from], from.isBox() ? layout.boxes[edge.from].bottom() : row.top},
                            .to = {x[edge.to], layout.rows[from.layer + 1].top},
                            .reader = layers.vertices[edge.to].isBox() ? edge.to : -1,
                            .previous = arrivingLink[edge.from]});
    if (layout.links.back().reader < 0) arrivingLink[edge.to] = index;
  }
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
  const Row& row = rows[rowAt(link.from.y)];
  return {{link.from.x, row.bendTop}, {link.to.x, row.bendBottom}};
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

Layout layOut(const std::vector<Size>& sizes, const std::vector<Net>& nets, const Arrangement& arrangement,
              const Progress& progress) {
  Layers layers = assignLayers(sizes, nets, arrangement);
  reduceCrossings(layers, progress.slice(0, 0.7));
  const Placing placing = placeHorizontally(layers, progress);
  std::vector<int> netsOfBox(sizes.size());
  for (const Net& net : nets) ++netsOfBox[net.source];

  Layout layout;
  layout.boxes.resize(sizes.size());
  placeRows(layout, layers, placing, sizes, netsOfBox);
  routeLinks(layout, layers, placing.x);
  attachLinks(layout, layers, nets, netsOfBox);
  return layout;
}

}  // namespace gw
