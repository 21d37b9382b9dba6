#include "core/layout/drawing.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace gw {
namespace {

constexpr double kLeastWidth = 76;
constexpr double kLeastGroupWidth = 150;
constexpr double kLargestWidth = 220;

Size sizeOf(const Box& box, const BoxMetrics& metrics) {
  const bool opens = box.hasBody || !box.group.empty();
  double width = metrics.titleWidth(box.title) + (opens ? 2 * BoxMetrics::kSignWidth : 0);
  for (const BoxLine& line : box.lines)
    width =
        std::max(width, metrics.lineWidth(line.label) + BoxMetrics::kLabelGap + metrics.lineWidth(line.text));
  const double lines = static_cast<double>(box.lines.size()) * BoxMetrics::kLineHeight;
  // An even width keeps both sides on whole pixels.
  return {std::clamp(2 * std::ceil(width / 2 + BoxMetrics::kSidePadding + 1),
                     box.group.empty() ? kLeastWidth : kLeastGroupWidth, kLargestWidth),
          BoxMetrics::kTitleHeight + (box.lines.empty() ? 0 : lines + 2 * BoxMetrics::kLinesPadding)};
}

void addNets(Drawing& drawing, std::vector<Edge> edges) {
  const auto tensorOf = [](const Edge& edge) { return std::tuple(edge.from, edge.value, edge.presence); };
  std::ranges::stable_sort(edges, {}, tensorOf);
  for (auto first = edges.begin(), end = first; first != edges.end(); first = end) {
    Net net{first->from};
    for (; end != edges.end() && tensorOf(*end) == tensorOf(*first); ++end) net.readers.push_back(end->to);
    std::ranges::sort(net.readers);
    net.readers.erase(std::unique(net.readers.begin(), net.readers.end()), net.readers.end());

    auto twin = std::ssize(drawing.nets) - 1;
    const auto isRival = [&] {
      return twin >= 0 && drawing.nets[twin].source == net.source && !drawing.boxes[net.source].group.empty();
    };
    while (isRival() &&
           (drawing.nets[twin].readers != net.readers || drawing.cargo[twin].presence != first->presence))
      --twin;
    if (isRival()) {
      ++drawing.cargo[twin].tensors;
    } else {
      drawing.nets.push_back(std::move(net));
      drawing.cargo.push_back({first->value, 1, first->presence});
    }
  }
}

void indexBoxes(Drawing& drawing) {
  for (int index = 0; index < std::ssize(drawing.boxes); ++index) {
    const Box& box = drawing.boxes[index];
    if (box.node) drawing.boxesShowing[box.node].push_back(index);
    for (const NodeId id : box.inside) drawing.boxesShowing[id].push_back(index);
    if (box.port) drawing.ports[box.title].push_back(index);
    if (!box.group.empty()) drawing.groups[box.group].push_back(index);
  }
}

/// Tells each net where the guide has it come down, as seen from the box that reads it.
void followGuide(Drawing& drawing, const Drawing& guide) {
  // A tensor's last reader is the one that it takes a way round to.
  std::unordered_map<ValueId, double> arrivals;
  for (const Link& link : guide.layout.links) {
    if (link.reader >= 0) arrivals[guide.cargo[link.net].value] = link.from.x;
  }
  for (std::size_t index = 0; index < drawing.nets.size(); ++index) {
    Net& net = drawing.nets[index];
    const int source = guide.counterpartOf(drawing.boxes[net.source]);
    if (source >= 0) net.wishedX = guide.layout.boxes[source].center().x;
    if (const auto arrival = arrivals.find(drawing.cargo[index].value); arrival != arrivals.end())
      net.wishedX = arrival->second;
  }
}

/// Groups side by side share rows; the later one then starts where the earlier one ends.
void addSections(Drawing& drawing, const std::vector<Group>& open) {
  std::vector<double> taken;
  for (const Group& group : open) {
    Section section{group, std::numeric_limits<double>::infinity(),
                    drawing.layout.boxes[group.end - 1].bottom()};
    for (int box = group.first; box < group.end; ++box)
      section.top = std::min(section.top, drawing.layout.boxes[box].y);
    taken.resize(std::max<std::size_t>(taken.size(), group.depth + 1), 0);
    section.top = std::max(section.top, taken[group.depth]);
    section.bottom = std::max(section.bottom, section.top);
    taken[group.depth] = section.bottom;
    drawing.sections.push_back(std::move(section));
  }
}

}  // namespace

std::vector<int> Drawing::boxesOf(const std::vector<NodeId>& nodes) const {
  std::vector<int> found;
  for (const NodeId node : nodes) {
    const auto showing = boxesShowing.find(node);
    if (showing != boxesShowing.end()) std::ranges::copy(showing->second, std::back_inserter(found));
  }
  std::ranges::sort(found, {}, [&](int box) { return std::pair(layout.boxes[box].y, box); });
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

int Drawing::counterpartOf(const Box& box) const {
  if (box.port) return ports.contains(box.title) ? ports.at(box.title).front() : -1;
  if (box.node) return boxesShowing.contains(box.node) ? boxesShowing.at(box.node).front() : -1;
  if (const auto same = groups.find(box.group); same != groups.end() && same->second.size() == 1)
    return same->second.front();
  const std::vector<int> members = boxesOf(box.inside);
  return members.empty() ? -1 : members.front();
}

Drawing draw(Outline outline, const DrawOptions& options, const Progress& progress) {
  GroupedOutline grouped = collapse(std::move(outline), options.collapsed);
  Drawing drawing{.boxes = std::move(grouped.outline.boxes)};
  addNets(drawing, std::move(grouped.outline.edges));
  indexBoxes(drawing);
  if (options.guide) followGuide(drawing, *options.guide);
  std::vector<Size> sizes;
  sizes.reserve(drawing.boxes.size());
  for (const Box& box : drawing.boxes) sizes.push_back(sizeOf(box, options.metrics));
  drawing.layout = layOut(sizes, drawing.nets, progress);
  addSections(drawing, grouped.open);
  return drawing;
}

}  // namespace gw
