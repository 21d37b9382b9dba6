#include <algorithm>
#include <array>
#include <cmath>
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

/// The band of each layer. Straight columns push one another aside, which over thousands of layers adds up to
/// a staircase; so bands are placed separately, and meet where the graph is narrowest.
std::vector<int> bandsOf(const Layers& layers) {
  constexpr std::ptrdiff_t kLeast = 20;
  constexpr std::ptrdiff_t kMost = 56;
  std::vector<int> bands;
  for (int band = 0; bands.size() < layers.order.size(); ++band) {
    const auto first = layers.order.begin() + std::ssize(bands);
    const auto isNarrower = [](const auto& a, const auto& b) { return a.size() < b.size(); };
    const auto end = layers.order.end() - first <= kMost
                         ? layers.order.end()
                         : std::min_element(first + kLeast, first + kMost, isNarrower);
    bands.resize(end - layers.order.begin(), band);
  }
  return bands;
}

/// One of the four ways to sweep the layers.
struct Sweep {
  bool downwards;
  bool rightwards;
};

/// Lines each vertex up with a median neighbour, and gives the first vertex of the column that it joined.
std::vector<int> alignIntoColumns(const Layers& layers, const std::vector<int>& bands,
                                  const EdgeSet& yielding, Sweep sweep) {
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
      if (neighbours.empty() || bands[layers.vertices[neighbours[0]].layer] != bands[vertex.layer]) continue;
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

struct Column {
  double x = 0;
  /// The columns beside it, each with the least distance.
  std::vector<std::pair<int, double>> left;
  std::vector<std::pair<int, double>> right;
  /// The other end of each edge to another column of its band.
  std::vector<int> linked;
};

/// Gives the columns from left to right.
std::vector<int> packToTheLeft(std::vector<Column>& columns, const std::vector<int>& columnOf) {
  std::vector<int> sorted;
  std::vector<std::size_t> placedOnLeft(columns.size());
  for (int index = 0; index < std::ssize(columns); ++index) {
    if (columnOf[index] == index && columns[index].left.empty()) sorted.push_back(index);
  }
  for (std::size_t at = 0; at < sorted.size(); ++at) {
    for (const auto& [other, distance] : columns[sorted[at]].right) {
      columns[other].x = std::max(columns[other].x, columns[sorted[at]].x + distance);
      if (++placedOnLeft[other] == columns[other].left.size()) sorted.push_back(other);
    }
  }
  return sorted;
}

/// Moves a column as near to the median of its edges' other ends as its neighbours allow.
void relax(Column& column, const std::vector<Column>& columns, bool prefersRight) {
  if (column.linked.empty()) return;
  const auto median = column.linked.begin() + (std::ssize(column.linked) - (prefersRight ? 0 : 1)) / 2;
  std::ranges::nth_element(column.linked, median, {}, [&](int other) { return columns[other].x; });
  column.x = columns[*median].x;
  for (const auto& [other, distance] : column.right)
    column.x = std::min(column.x, columns[other].x - distance);
  for (const auto& [other, distance] : column.left)
    column.x = std::max(column.x, columns[other].x + distance);
}

std::vector<double> placeColumns(const Layers& layers, const std::vector<int>& bands,
                                 const std::vector<int>& columnOf) {
  std::vector<Column> columns(columnOf.size());
  for (const std::vector<int>& layer : layers.order) {
    for (std::size_t at = 0; at + 1 < layer.size(); ++at) {
      const double distance = separation(layers.vertices[layer[at]], layers.vertices[layer[at + 1]]);
      columns[columnOf[layer[at]]].right.emplace_back(columnOf[layer[at + 1]], distance);
      columns[columnOf[layer[at + 1]]].left.emplace_back(columnOf[layer[at]], distance);
    }
  }
  for (const auto& [net, from, to] : layers.edges) {
    if (columnOf[from] == columnOf[to] ||
        bands[layers.vertices[from].layer] != bands[layers.vertices[to].layer])
      continue;
    columns[columnOf[from]].linked.push_back(columnOf[to]);
    columns[columnOf[to]].linked.push_back(columnOf[from]);
  }
  std::vector<int> sorted = packToTheLeft(columns, columnOf);
  constexpr int kRounds = 12;
  for (int round = 0; round < kRounds; ++round) {
    std::ranges::reverse(sorted);
    for (const int index : sorted) relax(columns[index], columns, round < kRounds / 2 || round % 2 == 0);
  }
  std::vector<double> centers;
  centers.reserve(columnOf.size());
  for (const int column : columnOf) centers.push_back(columns[column].x);
  return centers;
}

/// How far each band's edges run sideways, where those between two boxes count most.
std::vector<double> detoursOf(const Layers& layers, const std::vector<int>& bands,
                              const std::vector<double>& x) {
  std::vector<double> detours(bands.back() + 1);
  for (const auto& [net, from, to] : layers.edges) {
    const Vertex& upper = layers.vertices[from];
    const Vertex& lower = layers.vertices[to];
    if (bands[upper.layer] == bands[lower.layer])
      detours[bands[upper.layer]] += std::abs(x[from] - x[to]) * (upper.isBox() && lower.isBox() ? 2 : 1);
  }
  return detours;
}

/// Shifts each band to continue the one above, as far as that keeps its boxes near the drawing's axis.
void joinBands(const Layers& layers, const std::vector<int>& bands, std::vector<double>& x) {
  constexpr double kMostDrift = 300;
  for (std::size_t first = 0, end = 0; first < bands.size(); first = end) {
    std::vector<double> boxes;
    for (; end < bands.size() && bands[end] == bands[first]; ++end) {
      for (const int index : layers.order[end]) {
        if (layers.vertices[index].isBox()) boxes.push_back(x[index]);
      }
    }
    std::ranges::sort(boxes);
    const double centering = boxes.empty() ? 0 : -boxes[boxes.size() / 2];
    double shift = centering;
    for (const int index : layers.order[first]) {
      for (const int upper : layers.vertices[index].above) {
        if (layers.vertices[index].isBox() && layers.vertices[upper].isBox()) shift = x[upper] - x[index];
      }
    }
    shift = std::clamp(shift, centering - kMostDrift, centering + kMostDrift);
    for (std::size_t layer = first; layer < end; ++layer) {
      for (const int index : layers.order[layer]) x[index] += shift;
    }
  }
}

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

/// Takes out the jogs where a trunk passes from band to band, as far as there is room nearby.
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

/// Outer trunks first, which makes room for those inside them.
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

}  // namespace

std::vector<double> placeHorizontally(const Layers& layers, const Progress& progress) {
  if (layers.order.empty()) return {};
  const EdgeSet yielding = edgesCrossingTrunks(layers);
  const std::vector<int> bands = bandsOf(layers);
  constexpr std::array<Sweep, 4> kSweeps{{{true, true}, {true, false}, {false, true}, {false, false}}};
  std::vector<double> centers(layers.vertices.size());
  std::vector<double> least(bands.back() + 1, std::numeric_limits<double>::infinity());
  for (const Sweep sweep : kSweeps) {
    progress.throwIfCancelled();
    const std::vector<double> x =
        placeColumns(layers, bands, alignIntoColumns(layers, bands, yielding, sweep));
    const std::vector<double> detours = detoursOf(layers, bands, x);
    for (std::size_t index = 0; index < x.size(); ++index) {
      const int band = bands[layers.vertices[index].layer];
      if (detours[band] < least[band]) centers[index] = x[index];
    }
    std::ranges::transform(least, detours, least.begin(), std::ranges::min);
  }
  joinBands(layers, bands, centers);
  straightenTrunks(layers, centers);
  return centers;
}

}  // namespace gw
