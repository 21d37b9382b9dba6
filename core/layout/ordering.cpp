#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>

#include "core/base/random.h"
#include "core/layout/layers.h"

namespace gw {
namespace {

using Side = std::vector<int> Layers::Vertex::*;

constexpr Side kAbove = &Layers::Vertex::above;
constexpr Side kBelow = &Layers::Vertex::below;

Side opposite(Side side) {
  return side == kAbove ? kBelow : kAbove;
}

/// Some layers as a graph of their own, numbered in reading order, which keeps neighbours close in memory.
struct LayerSlice {
  Layers layers;
  /// For each vertex, its number in the whole.
  std::vector<int> originals;
};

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
                               vertex.frame, vertex.readers, within(vertex.above), within(vertex.below)});
    layers.order[vertex.layer - firstLayer].push_back(index);
  }
  return slice;
}

void renumber(Layers& layers, const std::vector<int>& layer) {
  for (int position = 0; position < std::ssize(layer); ++position)
    layers.vertices[layer[position]].position = position;
}

/// The crossings below each layer, counted as inversions with a Fenwick tree, after Barth, Jünger and Mutzel.
std::vector<std::int64_t> countCrossings(const Layers& layers) {
  std::vector<std::int64_t> crossings(layers.order.size());
  std::vector<int> endingAtOrAfter;
  for (std::size_t index = 0; index + 1 < layers.order.size(); ++index) {
    const int width = static_cast<int>(layers.order[index + 1].size());
    endingAtOrAfter.assign(width + 1, 0);
    for (const int vertex : layers.order[index]) {
      for (const int end : layers.vertices[vertex].below) {
        for (int at = layers.vertices[end].position + 2; at <= width; at += at & -at)
          crossings[index] += endingAtOrAfter[at];
      }
      for (const int end : layers.vertices[vertex].below) {
        for (int at = layers.vertices[end].position + 1; at > 0; at -= at & -at) ++endingAtOrAfter[at];
      }
    }
  }
  return crossings;
}

/// Vertices without a neighbour on that side keep their places. `noise` settles ties by chance, and if it is
/// large shakes the order out of a local optimum.
void sortByBarycenter(Layers& layers, std::vector<int>& layer, Side side, double noise, Random& random) {
  if (layer.size() < 2) return;
  std::vector<std::pair<double, int>> movable;
  movable.reserve(layer.size());
  for (const int vertex : layer) {
    const std::vector<int>& neighbours = layers.vertices[vertex].*side;
    double sum = 0;
    for (const int neighbour : neighbours) sum += layers.vertices[neighbour].position;
    const double nudge = random.uniform(0, noise) + 1e-9 * layers.vertices[vertex].position;
    if (!neighbours.empty())
      movable.emplace_back(sum / static_cast<double>(neighbours.size()) + nudge, vertex);
  }
  std::ranges::sort(movable);
  auto next = movable.begin();
  for (int& vertex : layer) {
    if (!(layers.vertices[vertex].*side).empty()) vertex = (next++)->second;
  }
  renumber(layers, layer);
}

/// How many crossings on one side vanish if two neighbours trade places.
std::int64_t gainFromSwapping(const Layers& layers, int left, int right, Side side) {
  // Comparing two hubs edge by edge would take quadratic time.
  constexpr std::size_t kMostPairs = 4096;
  if ((layers.vertices[left].*side).size() * (layers.vertices[right].*side).size() > kMostPairs) return 0;
  std::int64_t gain = 0;
  for (const int a : layers.vertices[left].*side) {
    for (const int b : layers.vertices[right].*side)
      gain += std::clamp(layers.vertices[a].position - layers.vertices[b].position, -1, 1);
  }
  return gain;
}

/// Swapping at no gain lets a crossing travel along the layers until it can vanish.
void swapNeighbours(Layers& layers, std::vector<int>& layer, Side towards) {
  for (std::size_t at = 0; at + 1 < layer.size(); ++at) {
    if (layers.vertices[layer[at]].frame != layers.vertices[layer[at + 1]].frame) continue;
    const std::int64_t ahead = gainFromSwapping(layers, layer[at], layer[at + 1], towards);
    const std::int64_t behind = gainFromSwapping(layers, layer[at], layer[at + 1], opposite(towards));
    if (ahead + behind < (behind > 0 ? 0 : 1)) continue;
    std::swap(layers.vertices[layer[at]].position, layers.vertices[layer[at + 1]].position);
    std::swap(layer[at], layer[at + 1]);
  }
}

/// The best order so far. In a deep graph every sweep improves some parts and spoils others, so each stretch
/// between two layers on which both orders agree is judged by itself.
class BestOrder {
 public:
  explicit BestOrder(const Layers& layers) : order_(layers.order), crossings_(countCrossings(layers)) {}

  std::int64_t crossings() const { return std::reduce(crossings_.begin(), crossings_.end()); }

  void learnFrom(const Layers& layers) {
    const std::vector<std::int64_t> crossings = countCrossings(layers);
    std::int64_t gain = 0;
    for (std::size_t first = 0, end = 1; end <= order_.size(); ++end) {
      gain += crossings_[end - 1] - crossings[end - 1];
      if (end < order_.size() && order_[end] != layers.order[end]) continue;
      for (; first < end; ++first) {
        if (gain <= 0) continue;
        order_[first] = layers.order[first];
        crossings_[first] = crossings[first];
      }
      gain = 0;
    }
  }

  void restore(Layers& layers) const {
    layers.order = order_;
    for (const std::vector<int>& layer : layers.order) renumber(layers, layer);
  }

 private:
  std::vector<std::vector<int>> order_;
  std::vector<std::int64_t> crossings_;
};

void untangle(Layers& layers, FrameGatherer& frames, bool keepsFirstLayer) {
  constexpr int kRounds = 6;
  constexpr int kSweepsPerRound = 4;
  const auto sweep = [&](bool downwards, const auto& visit) {
    const std::span free = std::span(layers.order).subspan(keepsFirstLayer ? 1 : 0);
    for (std::size_t step = 0; step < free.size(); ++step)
      visit(free[downwards ? step : free.size() - 1 - step], downwards ? kBelow : kAbove);
  };
  for (std::vector<int>& layer : layers.order) frames.gather(layers, layer);
  BestOrder best(layers);
  Random random(0);
  for (int round = 0; round < kRounds && best.crossings() > 0; ++round) {
    const std::int64_t before = best.crossings();
    for (int step = 0; step < kSweepsPerRound; ++step) {
      const bool downwards = (round + step) % 2 == 0;
      const double noise = round == 0 || step > 1 ? 0 : (step == 0 ? 1.5 : 0.01);
      sweep(downwards, [&](std::vector<int>& layer, Side towards) {
        sortByBarycenter(layers, layer, opposite(towards), noise, random);
        frames.gather(layers, layer);
      });
      for (const bool direction : {!downwards, downwards})
        sweep(direction,
              [&](std::vector<int>& layer, Side towards) { swapNeighbours(layers, layer, towards); });
      best.learnFrom(layers);
    }
    best.restore(layers);
    if (round > 0 && 100 * (before - best.crossings()) < before) break;
  }
}

}  // namespace

// A stretch at a time, each starting from the last layer of the one before, so that the sweeps stay in the
// cache.
void reduceCrossings(Layers& whole, const Progress& progress) {
  constexpr std::size_t kVerticesPerStretch = 12'000;
  const int count = static_cast<int>(whole.order.size());
  FrameGatherer frames(whole.frames);
  for (int first = 0, end = 1; end < count; first = end - 1) {
    progress.report(static_cast<double>(first) / count);
    for (std::size_t vertices = 0; end < count && vertices < kVerticesPerStretch; ++end)
      vertices += whole.order[end].size();
    LayerSlice stretch = sliceOf(whole, first, end);
    untangle(stretch.layers, frames, first > 0);
    for (int layer = first; layer < end; ++layer) {
      std::ranges::transform(stretch.layers.order[layer - first], whole.order[layer].begin(),
                             [&](int index) { return stretch.originals[index]; });
      renumber(whole, whole.order[layer]);
    }
  }
  // A stretch may have swapped two frames that began in the one before.
  for (std::vector<int>& layer : whole.order) frames.gather(whole, layer);
}

}  // namespace gw
