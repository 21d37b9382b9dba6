#include <algorithm>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/layout/layers.h"

namespace gw {
namespace {

/// Sinks go as high as they can and everything else as low, so that side chains sit beside their use.
std::vector<int> rankBoxes(int count, const std::vector<Net>& nets) {
  std::vector<std::vector<int>> readers(count);
  for (const Net& net : nets) std::ranges::copy(net.readers, std::back_inserter(readers[net.source]));
  std::vector<int> ranks(count, 0);
  for (int box = 0; box < count; ++box) {
    for (const int reader : readers[box]) ranks[reader] = std::max(ranks[reader], ranks[box] + 1);
  }
  for (int box = count - 1; box >= 0; --box) {
    if (!readers[box].empty())
      ranks[box] = ranks[std::ranges::min(readers[box], {}, [&](int reader) { return ranks[reader]; })] - 1;
  }
  return ranks;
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

LayerSlice sliceOf(const Layers& whole, int firstLayer, int endLayer) {
  LayerSlice slice;
  std::vector<int> starts;
  for (int layer = firstLayer; layer < endLayer; ++layer) {
    starts.push_back(static_cast<int>(slice.originals.size()));
    std::ranges::copy(whole.order[layer], std::back_inserter(slice.originals));
  }
  const auto within = [&](const std::vector<int>& neighbours) {
    std::vector<int> renumbered;
    renumbered.reserve(neighbours.size());
    for (const int index : neighbours) {
      const Layers::Vertex& vertex = whole.vertices[index];
      if (vertex.layer >= firstLayer && vertex.layer < endLayer)
        renumbered.push_back(starts[vertex.layer - firstLayer] + vertex.position);
    }
    return renumbered;
  };
  Layers& layers = slice.layers;
  layers.order.resize(starts.size());
  layers.vertices.reserve(slice.originals.size());
  for (int index = 0; index < std::ssize(slice.originals); ++index) {
    const Layers::Vertex& vertex = whole.vertices[slice.originals[index]];
    layers.vertices.push_back({vertex.layer - firstLayer, vertex.position, vertex.width, vertex.net,
                               within(vertex.above), within(vertex.below)});
    layers.order[vertex.layer - firstLayer].push_back(index);
  }
  return slice;
}

Layers assignLayers(const std::vector<Size>& sizes, const std::vector<Net>& nets) {
  const int boxCount = static_cast<int>(sizes.size());
  const std::vector<int> ranks = rankBoxes(boxCount, nets);
  const auto lastRankOf = [&](const Net& net) {
    int last = ranks[net.source];
    for (const int reader : net.readers) last = std::max(last, ranks[reader]);
    return last;
  };
  long needed = 0;
  for (const Net& net : nets) needed += lastRankOf(net) - ranks[net.source];
  if (needed > kMaxLayerVertices) {
    fail("the graph cannot be drawn: its edges pass through {} rows in all, and the limit is {}",
         formatCount(needed), formatCount(kMaxLayerVertices));
  }

  Layers layers;
  for (int box = 0; box < boxCount; ++box)
    layers.vertices.push_back({.layer = ranks[box], .width = sizes[box].width});
  const auto connect = [&](int net, int from, int to) {
    layers.edges.push_back({net, from, to});
    layers.vertices[from].below.push_back(to);
    layers.vertices[to].above.push_back(from);
  };
  for (int index = 0; index < std::ssize(nets); ++index) {
    const Net& net = nets[index];
    const int lastRank = lastRankOf(net);
    std::vector<int> trunk{net.source};
    for (int layer = ranks[net.source] + 1; layer < lastRank; ++layer) {
      layers.vertices.push_back({.layer = layer, .net = index});
      connect(index, trunk.back(), static_cast<int>(layers.vertices.size()) - 1);
      trunk.push_back(layers.edges.back().to);
    }
    for (const int reader : net.readers) connect(index, trunk[ranks[reader] - ranks[net.source] - 1], reader);
  }
  followWishes(layers, nets);
  orderByDepthFirstSearch(layers, boxCount);
  return layers;
}

}  // namespace gw
