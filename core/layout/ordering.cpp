#include <algorithm>
#include <cstdint>

#include "core/layout/layers.h"

namespace gw {
namespace {

using Side = std::vector<int> Layers::Vertex::*;

constexpr int kSweeps = 8;

void renumber(Layers& layers, const std::vector<int>& layer) {
  for (int position = 0; position < std::ssize(layer); ++position)
    layers.vertices[layer[position]].position = position;
}

/// Counts inversions with a Fenwick tree, after Barth, Jünger and Mutzel.
std::int64_t countCrossings(const Layers& layers) {
  std::int64_t crossings = 0;
  std::vector<int> endingAtOrAfter;
  for (std::size_t index = 0; index + 1 < layers.order.size(); ++index) {
    const int width = static_cast<int>(layers.order[index + 1].size());
    endingAtOrAfter.assign(width + 1, 0);
    for (const int vertex : layers.order[index]) {
      for (const int end : layers.vertices[vertex].below) {
        for (int at = layers.vertices[end].position + 2; at <= width; at += at & -at)
          crossings += endingAtOrAfter[at];
      }
      for (const int end : layers.vertices[vertex].below) {
        for (int at = layers.vertices[end].position + 1; at > 0; at -= at & -at) ++endingAtOrAfter[at];
      }
    }
  }
  return crossings;
}

/// Vertices without a neighbour on that side keep their places.
void sortByBarycenter(Layers& layers, std::vector<int>& layer, Side side) {
  std::vector<std::pair<double, int>> movable;
  for (const int vertex : layer) {
    const std::vector<int>& neighbours = layers.vertices[vertex].*side;
    double sum = 0;
    for (const int neighbour : neighbours) sum += layers.vertices[neighbour].position;
    if (!neighbours.empty()) movable.emplace_back(sum / static_cast<double>(neighbours.size()), vertex);
  }
  std::ranges::stable_sort(movable, {}, &std::pair<double, int>::first);
  auto next = movable.begin();
  for (int& vertex : layer) {
    if (!(layers.vertices[vertex].*side).empty()) vertex = (next++)->second;
  }
  renumber(layers, layer);
}

/// How many crossings vanish if two neighbours trade places.
std::int64_t gainFromSwapping(const Layers& layers, int left, int right) {
  std::int64_t gain = 0;
  for (const Side side : {&Layers::Vertex::above, &Layers::Vertex::below}) {
    for (const int a : layers.vertices[left].*side) {
      for (const int b : layers.vertices[right].*side) {
        gain += std::clamp(layers.vertices[a].position - layers.vertices[b].position, -1, 1);
      }
    }
  }
  return gain;
}

void swapNeighbours(Layers& layers, std::vector<int>& layer) {
  for (std::size_t at = 0; at + 1 < layer.size(); ++at) {
    if (gainFromSwapping(layers, layer[at], layer[at + 1]) <= 0) continue;
    std::swap(layers.vertices[layer[at]].position, layers.vertices[layer[at + 1]].position);
    std::swap(layer[at], layer[at + 1]);
  }
}

}  // namespace

void reduceCrossings(Layers& layers, const Progress& progress) {
  std::vector<std::vector<int>> best = layers.order;
  std::int64_t fewest = countCrossings(layers);
  for (int sweep = 0; sweep < kSweeps && fewest > 0; ++sweep) {
    progress.report(static_cast<double>(sweep) / kSweeps);
    const bool downwards = sweep % 2 == 0;
    for (std::size_t step = 0; step < layers.order.size(); ++step) {
      std::vector<int>& layer = layers.order[downwards ? step : layers.order.size() - 1 - step];
      sortByBarycenter(layers, layer, downwards ? &Layers::Vertex::above : &Layers::Vertex::below);
    }
    for (std::vector<int>& layer : layers.order) swapNeighbours(layers, layer);
    if (const std::int64_t crossings = countCrossings(layers); crossings < fewest) {
      fewest = crossings;
      best = layers.order;
    }
  }
  layers.order = std::move(best);
  for (const std::vector<int>& layer : layers.order) renumber(layers, layer);
}

}  // namespace gw
