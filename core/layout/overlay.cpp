#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "core/layout/outline.h"

namespace gw {
namespace {

/// For each box of `after`, its index once the boxes that `merged` lacks have been added to it.
std::vector<int> mergeBoxes(std::vector<Box>& merged, const Outline& after) {
  std::unordered_map<NodeId, int> nodes;
  std::multimap<std::string, int> ports;
  for (int index = 0; index < std::ssize(merged); ++index) {
    if (merged[index].node) nodes[merged[index].node] = index;
    if (merged[index].port) ports.emplace(merged[index].title, index);
  }
  std::vector<int> indices;
  for (const Box& box : after.boxes) {
    // A tensor can be both an input and an output, and then has two boxes of one name.
    if (const auto port = ports.lower_bound(box.title);
        box.port && port != ports.end() && port->first == box.title) {
      indices.push_back(ports.extract(port).mapped());
    } else if (const auto node = nodes.find(box.node); node != nodes.end()) {
      indices.push_back(node->second);
    } else {
      indices.push_back(static_cast<int>(merged.size()));
      merged.push_back(box);
    }
  }
  return indices;
}

/// Producers first, and otherwise as in `wished`. Where the two models order two nodes differently, one gives
/// way.
std::vector<int> placesOf(const std::vector<int>& wished, const std::vector<Edge>& edges) {
  std::vector<std::vector<int>> sources(wished.size());
  for (const Edge& edge : edges) sources[edge.to].push_back(edge.from);
  std::vector<int> places(wished.size(), -1);
  std::vector<bool> isEntered(wished.size());
  int next = 0;
  for (std::vector<int> stack(wished.rbegin(), wished.rend()); !stack.empty();) {
    const int box = stack.back();
    if (isEntered[box]) {
      if (places[box] < 0) places[box] = next++;
      stack.pop_back();
      continue;
    }
    isEntered[box] = true;
    std::copy_if(sources[box].rbegin(), sources[box].rend(), std::back_inserter(stack),
                 [&](int source) { return !isEntered[source]; });
  }
  return places;
}

}  // namespace

Outline overlayOf(const Outline& before, const Outline& after) {
  std::vector<Box> boxes = before.boxes;
  const std::vector<int> indices = mergeBoxes(boxes, after);
  std::vector<Edge> edges = before.edges;
  std::multimap<std::pair<int, int>, std::size_t> unmatched;
  for (std::size_t index = 0; index < edges.size(); ++index) {
    edges[index].presence = Presence::Before;
    unmatched.emplace(std::pair(edges[index].from, edges[index].to), index);
  }
  for (const Edge& edge : after.edges) {
    const Edge moved{indices[edge.from], indices[edge.to], edge.value, Presence::After, edge.quantizedTo};
    if (const auto twin = unmatched.extract({moved.from, moved.to})) {
      edges[twin.mapped()].presence = Presence::Both;
    } else {
      edges.push_back(moved);
    }
  }

  // A new box follows the last old one of its scope, which keeps groups in one piece.
  std::vector<int> follows(boxes.size());
  std::iota(follows.begin(), follows.end(), 0);
  std::unordered_map<std::string, int> firstOfScope;
  for (int index = 0; index < std::ssize(before.boxes); ++index)
    firstOfScope.try_emplace(before.boxes[index].scope, index);
  int survivor = 0;
  for (const int index : indices) {
    if (index < std::ssize(before.boxes)) {
      survivor = index;
    } else {
      follows[index] = std::max(survivor, firstOfScope[boxes[index].scope]);
    }
  }
  std::vector<int> wished(boxes.size());
  std::iota(wished.begin(), wished.end(), 0);
  std::ranges::stable_sort(wished, {}, [&](int index) { return follows[index]; });

  const std::vector<int> places = placesOf(wished, edges);
  Outline overlay{std::vector<Box>(boxes.size()), {}, before.aliases};
  for (std::size_t index = 0; index < boxes.size(); ++index)
    overlay.boxes[places[index]] = std::move(boxes[index]);
  for (const Edge& edge : edges) {
    if (places[edge.from] < places[edge.to])
      overlay.edges.push_back(
          {places[edge.from], places[edge.to], edge.value, edge.presence, edge.quantizedTo});
  }
  return overlay;
}

}  // namespace gw
