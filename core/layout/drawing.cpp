#include "core/layout/drawing.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace gw {
namespace {

constexpr double kLeastWidth = 76;
constexpr double kLeastGroupWidth = 150;
constexpr double kLargestWidth = 220;
constexpr double kLargestPortWidth = 320;

Size sizeOf(const Box& box, int results, const BoxMetrics& metrics) {
  const bool opens = box.hasBody || !box.group.empty();
  double width = metrics.titleWidth(box.title) + (opens ? 2 * BoxMetrics::kSignWidth : 0);
  for (const BoxLine& line : box.lines)
    width =
        std::max(width, metrics.lineWidth(line.label) + BoxMetrics::kLabelGap + metrics.lineWidth(line.text));
  // Each result needs room for its label.
  if (box.node && results > 1) width = std::max(width, 64.0 * (results - 1) + 8);
  const double lines = static_cast<double>(box.lines.size()) * BoxMetrics::kLineHeight;
  // An even width keeps both sides on whole pixels.
  return {std::clamp(2 * std::ceil(width / 2 + BoxMetrics::kSidePadding + 1),
                     box.group.empty() ? kLeastWidth : kLeastGroupWidth,
                     box.port ? kLargestPortWidth : kLargestWidth),
          BoxMetrics::kTitleHeight + (box.lines.empty() ? 0 : lines + 2 * BoxMetrics::kLinesPadding)};
}

void addNets(Drawing& drawing, std::vector<Edge> edges) {
  const auto tensorOf = [](const Edge& edge) { return std::tuple(edge.from, edge.value, edge.presence); };
  std::ranges::stable_sort(edges, {}, tensorOf);
  for (auto first = edges.begin(), end = first; first != edges.end(); first = end) {
    Net net{first->from};
    for (; end != edges.end() && tensorOf(*end) == tensorOf(*first); ++end) net.readers.push_back(end->to);
    std::ranges::sort(net.readers);
    // A node has an edge for each time that it reads a tensor, and a group one for all.
    const auto isOneEdge = [&](int a, int b) { return a == b && !drawing.boxes[a].group.empty(); };
    net.readers.erase(std::unique(net.readers.begin(), net.readers.end(), isOneEdge), net.readers.end());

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
      drawing.cargo.push_back({first->value, 1, first->presence, first->quantizedTo});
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

Arrangement arrangementOf(const Drawing& drawing, const DrawOptions& options) {
  Arrangement arrangement;
  std::vector<int> around;
  for (std::size_t index = 0; options.hasFrames && index < drawing.open.size(); ++index) {
    const Group& group = drawing.open[index];
    around.resize(group.depth);
    arrangement.clusters.push_back({group.first, group.end, around.empty() ? -1 : around.back(),
                                    options.metrics.frameTitleWidth(group.title)});
    around.push_back(static_cast<int>(index));
  }
  for (int box = 0; box < std::ssize(drawing.boxes); ++box) {
    const NodeId replaced = drawing.boxes[box].replaces;
    if (replaced && drawing.boxesShowing.contains(replaced))
      arrangement.companions.emplace_back(box, drawing.boxesShowing.at(replaced).front());
  }
  return arrangement;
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
  if (const int frame = frameOf(box); frame >= 0) return open[frame].first;
  const std::vector<int> members = boxesOf(box.inside);
  return members.empty() ? -1 : members.front();
}

int Drawing::frameOf(const Box& group) const {
  const auto found = std::ranges::find_if(open, [&](const Group& one) {
    if (one.path != group.group) return false;
    const Box& first = boxes[one.first];
    return std::ranges::binary_search(group.inside, first.node ? first.node : first.inside.back());
  });
  return found == open.end() || layout.frames.empty() ? -1 : static_cast<int>(found - open.begin());
}

Drawing draw(Outline outline, const DrawOptions& options, const Progress& progress) {
  GroupedOutline grouped = collapse(std::move(outline), options.collapsed);
  Drawing drawing{.boxes = std::move(grouped.outline.boxes),
                  .open = std::move(grouped.open),
                  .aliases = std::move(grouped.outline.aliases)};
  addNets(drawing, std::move(grouped.outline.edges));
  indexBoxes(drawing);
  if (options.guide) followGuide(drawing, *options.guide);
  std::vector<int> results(drawing.boxes.size());
  for (const Net& net : drawing.nets) ++results[net.source];
  std::vector<Size> sizes(results.size());
  for (std::size_t box = 0; box < sizes.size(); ++box)
    sizes[box] = sizeOf(drawing.boxes[box], results[box], options.metrics);
  drawing.layout = layOut(sizes, drawing.nets, arrangementOf(drawing, options), progress);
  return drawing;
}

}  // namespace gw
