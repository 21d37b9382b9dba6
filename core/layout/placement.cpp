#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <set>

#include "core/layout/layers.h"

namespace gw {
namespace {

using Vertex = Layers::Vertex;
using EdgeSet = std::set<std::pair<int, int>>;

double separation(const Vertex& a, const Vertex& b) {
  const auto margin = [](const Vertex& vertex) { return vertex.isBox() ? 11.0 : 7.0; };
  return (a.width + b.width) / 2 + margin(a) + margin(b);
}

/// Edges that cross the middle of a long edge. They give way, so that long edges stay straight.
EdgeSet edgesCrossingTrunks(const Layers& layers) {
  EdgeSet crossing;
  for (const std::vector<int>& layer : layers.order) {
    int leftBound = 0;
    std::size_t scanned = 0;
    for (std::size_t at = 0; at < layer.size(); ++at) {
      const Vertex& vertex = layers.vertices[layer[at]];
      const bool onTrunk = !vertex.isBox() && !layers.vertices[vertex.above[0]].isBox();
      if (!onTrunk && at + 1 < layer.size()) continue;
      const int rightBound =
          onTrunk ? layers.vertices[vertex.above[0]].position : std::numeric_limits<int>::max();
      for (; scanned <= at; ++scanned) {
        for (const int upper : layers.vertices[layer[scanned]].above) {
          const Vertex& end = layers.vertices[upper];
          const bool isTrunk = !end.isBox() && !layers.vertices[layer[scanned]].isBox();
          if (!isTrunk && (end.position < leftBound || end.position > rightBound))
            crossing.emplace(upper, layer[scanned]);
        }
      }
      leftBound = rightBound;
    }
  }
  return crossing;
}

/// One of the four ways to sweep the layers.
struct Sweep {
  bool downwards;
  bool rightwards;
};

/// Lines each vertex up with a median neighbour, and gives the first vertex of the column that it joined.
std::vector<int> alignIntoColumns(const Layers& layers, const EdgeSet& yielding, Sweep sweep) {
  std::vector<int> column(layers.vertices.size());
  std::iota(column.begin(), column.end(), 0);
  const auto place = [&](int vertex) {
    return layers.vertices[vertex].position * (sweep.rightwards ? 1 : -1);
  };
  std::vector<int> neighbours;
  for (std::size_t step = 0; step < layers.order.size(); ++step) {
    const std::vector<int>& layer = layers.order[sweep.downwards ? step : layers.order.size() - 1 - step];
    int reached = std::numeric_limits<int>::min();
    for (std::size_t at = 0; at < layer.size(); ++at) {
      const int index = layer[sweep.rightwards ? at : layer.size() - 1 - at];
      const Vertex& vertex = layers.vertices[index];
      neighbours = sweep.downwards ? vertex.above : vertex.below;
      // Boxes line up with boxes and trunks with trunks where they can, which keeps both straight.
      const auto isOtherKind = [&](int other) { return layers.vertices[other].isBox() != vertex.isBox(); };
      if (!std::ranges::all_of(neighbours, isOtherKind)) std::erase_if(neighbours, isOtherKind);
      if (neighbours.empty()) continue;
      std::ranges::sort(neighbours, {}, place);
      for (const int median : {neighbours[(neighbours.size() - 1) / 2], neighbours[neighbours.size() / 2]}) {
        if (place(median) <= reached ||
            yielding.contains(sweep.downwards ? std::pair(median, index) : std::pair(index, median)))
          continue;
        const Vertex& other = layers.vertices[median];
        const std::vector<int>& facing = sweep.downwards ? other.below : other.above;
        const bool hasBetterPartner = isOtherKind(median) && std::ranges::any_of(facing, isOtherKind);
        if (hasBetterPartner) continue;
        column[index] = column[median];
        reached = place(median);
        break;
      }
    }
  }
  return column;
}

/// Packs the columns towards the side that the sweep starts from, then closes the gaps that this leaves.
std::vector<double> compact(const Layers& layers, const std::vector<int>& column, bool rightwards) {
  const std::size_t count = column.size();
  std::vector<std::vector<std::pair<int, double>>> next(count);
  std::vector<int> waitingFor(count, 0);
  for (const std::vector<int>& layer : layers.order) {
    for (std::size_t at = 0; at + 1 < layer.size(); ++at) {
      const int first = layer[rightwards ? at : at + 1];
      const int second = layer[rightwards ? at + 1 : at];
      next[column[first]].emplace_back(column[second],
                                       separation(layers.vertices[first], layers.vertices[second]));
      ++waitingFor[column[second]];
    }
  }
  std::vector<int> sorted;
  for (int index = 0; index < std::ssize(column); ++index) {
    if (column[index] == index && waitingFor[index] == 0) sorted.push_back(index);
  }
  std::vector<double> x(count, 0);
  for (std::size_t at = 0; at < sorted.size(); ++at) {
    for (const auto& [other, distance] : next[sorted[at]]) {
      x[other] = std::max(x[other], x[sorted[at]] + distance);
      if (--waitingFor[other] == 0) sorted.push_back(other);
    }
  }
  for (auto index = sorted.rbegin(); index != sorted.rend(); ++index) {
    double limit = std::numeric_limits<double>::infinity();
    for (const auto& [other, distance] : next[*index]) limit = std::min(limit, x[other] - distance);
    if (!next[*index].empty()) x[*index] = limit;
  }
  std::vector<double> centers(count);
  for (std::size_t index = 0; index < count; ++index)
    centers[index] = x[column[index]] * (rightwards ? 1 : -1);
  return centers;
}

}  // namespace

std::vector<double> placeHorizontally(const Layers& layers, const Progress& progress) {
  const EdgeSet yielding = edgesCrossingTrunks(layers);
  constexpr std::array<Sweep, 4> kSweeps{{{true, true}, {true, false}, {false, true}, {false, false}}};
  // The mean of four valid placements is valid too. Unlike their median, it keeps straight what all four do
  // without first having to be shifted onto one another.
  std::vector<double> centers(layers.vertices.size(), 0);
  for (const Sweep sweep : kSweeps) {
    progress.throwIfCancelled();
    const std::vector<double> x =
        compact(layers, alignIntoColumns(layers, yielding, sweep), sweep.rightwards);
    for (std::size_t index = 0; index < x.size(); ++index) centers[index] += x[index] / kSweeps.size();
  }
  return centers;
}

}  // namespace gw
