#include <algorithm>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/layout/layers.h"

namespace gw {
namespace {

/// A net stays in its source's frames until they end, and enters those of its last reader where they begin.
int frameOfTrunk(const Ranking& ranking, int source, int lastReader, int layer) {
  const auto around = [&](int box) {
    int frame = ranking.frameOfBox[box];
    while (frame >= 0 &&
           (layer < ranking.frames[frame].firstLayer || layer >= ranking.frames[frame].endLayer))
      frame = ranking.frames[frame].parent;
    return frame;
  };
  // A frame comes after those around it.
  return std::max(around(source), around(lastReader));
}

/// Sorts the inputs of each box whose nets all have a wish.
void followWishes(Layers& layers, const std::vector<Net>& nets) {
  std::unordered_map<int, std::vector<std::pair<double, int>>> wishes;
  for (const Layers::Edge& edge : layers.edges) {
    if (nets[edge.net].wishedX && layers.vertices[edge.to].above.size() > 1)
      wishes[edge.to].emplace_back(*nets[edge.net].wishedX, edge.from);
  }
  for (auto& [box, wished] : wishes) {
    std::vector<int>& above = layers.vertices[box].above;
    if (wished.size() < above.size()) continue;
    std::ranges::sort(wished);
    std::ranges::transform(wished, above.begin(), &std::pair<double, int>::second);
  }
}

/// Depth first from the outputs, which draws a tree of inputs without any crossing.
void orderByDepthFirstSearch(Layers& layers, int boxCount) {
  std::vector<bool> seen(layers.vertices.size());
  std::vector<int> stack;
  for (int box = 0; box < boxCount; ++box) {
    if (layers.vertices[box].below.empty()) stack.push_back(box);
  }
  std::ranges::stable_sort(stack, {}, [&](int box) { return layers.vertices[box].layer; });
  while (!stack.empty()) {
    const int index = stack.back();
    stack.pop_back();
    if (seen[index]) continue;
    seen[index] = true;
    Layers::Vertex& vertex = layers.vertices[index];
    if (vertex.layer >= std::ssize(layers.order)) layers.order.resize(vertex.layer + 1);
    vertex.position = static_cast<int>(layers.order[vertex.layer].size());
    layers.order[vertex.layer].push_back(index);
    stack.insert(stack.end(), vertex.above.rbegin(), vertex.above.rend());
  }
}

}  // namespace

Layers assignLayers(const std::vector<Size>& sizes, const std::vector<Net>& nets,
                    const Arrangement& arrangement) {
  const int boxCount = static_cast<int>(sizes.size());
  const Ranking ranking = rankBoxes(boxCount, nets, arrangement);
  const std::vector<int>& ranks = ranking.layerOfBox;
  const auto lastReaderOf = [&](const Net& net) {
    return net.readers.empty() ? net.source
                               : std::ranges::max(net.readers, {}, [&](int box) { return ranks[box]; });
  };
  long needed = 0;
  for (const Net& net : nets) needed += ranks[lastReaderOf(net)] - ranks[net.source];
  if (needed > kMaxLayerVertices) {
    fail("the graph cannot be drawn: its edges pass through {} rows in all, and the limit is {}",
         formatCount(needed), formatCount(kMaxLayerVertices));
  }

  Layers layers{ranking.frames};
  layers.vertices.reserve(boxCount + needed);
  for (int box = 0; box < boxCount; ++box)
    layers.vertices.push_back(
        {.layer = ranks[box], .width = sizes[box].width, .frame = ranking.frameOfBox[box]});
  const auto connect = [&](int net, int from, int to) {
    layers.edges.push_back({net, from, to});
    layers.vertices[from].below.push_back(to);
    layers.vertices[to].above.push_back(from);
  };
  for (int index = 0; index < std::ssize(nets); ++index) {
    const Net& net = nets[index];
    const int lastReader = lastReaderOf(net);
    std::vector<int> trunk{net.source};
    for (int layer = ranks[net.source] + 1; layer < ranks[lastReader]; ++layer) {
      layers.vertices.push_back(
          {.layer = layer, .net = index, .frame = frameOfTrunk(ranking, net.source, lastReader, layer)});
      connect(index, trunk.back(), static_cast<int>(layers.vertices.size()) - 1);
      trunk.push_back(layers.edges.back().to);
    }
    for (const int reader : net.readers) connect(index, trunk[ranks[reader] - ranks[net.source] - 1], reader);
    int readers = 0;
    for (std::size_t at = trunk.size() - 1; at > 0; --at) {
      Layers::Vertex& vertex = layers.vertices[trunk[at]];
      readers += static_cast<int>(vertex.below.size()) - (at + 1 < trunk.size() ? 1 : 0);
      vertex.readers = readers;
    }
  }
  followWishes(layers, nets);
  orderByDepthFirstSearch(layers, boxCount);
  return layers;
}

}  // namespace gw
