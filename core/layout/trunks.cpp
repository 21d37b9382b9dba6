#include <algorithm>
#include <cmath>
#include <limits>

#include "core/layout/layers.h"

namespace gw {
namespace {

using Vertex = Layers::Vertex;

/// A trunk's vertices from top to bottom.
std::vector<std::vector<int>> trunksOf(const Layers& layers) {
  std::vector<std::vector<int>> trunks;
  for (int index = 0; index < std::ssize(layers.vertices); ++index) {
    const Vertex& vertex = layers.vertices[index];
    if (vertex.isBox()) continue;
    if (layers.vertices[vertex.above[0]].isBox()) trunks.emplace_back();
    trunks.back().push_back(index);
  }
  return trunks;
}

void straighten(const Layers& layers, const std::vector<int>& trunk, const std::vector<double>& placed,
                std::vector<double>& x) {
  constexpr double kMostShift = 280;
  for (std::size_t first = 0, end = 0; first < trunk.size(); first = end) {
    double low = -std::numeric_limits<double>::infinity();
    double high = -low;
    double sum = 0;
    for (; end < trunk.size(); ++end) {
      const Vertex& vertex = layers.vertices[trunk[end]];
      const std::vector<int>& layer = layers.order[vertex.layer];
      const auto limit = [&](int side) {
        const int at = vertex.position + side;
        const double furthest = placed[trunk[end]] + side * kMostShift;
        if (at < 0 || at == std::ssize(layer)) return furthest;
        const double beside = x[layer[at]] - side * separation(vertex, layers.vertices[layer[at]]);
        return side < 0 ? std::max(beside, furthest) : std::min(beside, furthest);
      };
      const double least = std::max(low, std::min(limit(-1), x[trunk[end]]));
      const double most = std::min(high, std::max(limit(1), x[trunk[end]]));
      if (least > most) break;
      low = least;
      high = most;
      sum += x[trunk[end]];
    }
    const bool isStraight = std::all_of(&trunk[first], &trunk[end - 1] + 1,
                                        [&](int index) { return x[index] == x[trunk[first]]; });
    const double common =
        isStraight ? x[trunk[first]] : std::clamp(sum / static_cast<double>(end - first), low, high);
    for (std::size_t at = first; at < end; ++at) x[trunk[at]] = common;
  }
}

}  // namespace

// Outer trunks first, which makes room for those inside them.
void straightenTrunks(const Layers& layers, std::vector<double>& x) {
  std::vector<std::vector<int>> trunks = trunksOf(layers);
  const std::vector<double> placed = x;
  std::ranges::stable_sort(trunks, std::greater<>(), [&](const std::vector<int>& trunk) {
    return std::abs(placed[trunk[trunk.size() / 2]]);
  });
  constexpr int kRounds = 4;
  for (int round = 0; round < kRounds; ++round) {
    for (const std::vector<int>& trunk : trunks) straighten(layers, trunk, placed, x);
  }
}

}  // namespace gw
