#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "core/layout/layers.h"

namespace gw {
namespace {

using Vertex = Layers::Vertex;
using EdgeSet = std::set<std::pair<int, int>>;

/// Edges that cross the middle of a long edge. They give way, so that long edges stay straight.
EdgeSet edgesCrossingTrunks(const Layers& layers) {
  EdgeSet crossing;
  for (const std::vector<int>& layer : layers.order) {
    int leftBound = 0;
    std::size_t scanned = 0;
    for (std::size_t at = 0; at < layer.size(); ++at) {
      const Vertex& vertex = layers.vertices[layer[at]];
      const bool onTrunk =
          !vertex.isBox() && !vertex.above.empty() && !layers.vertices[vertex.above[0]].isBox();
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

/// Straight columns push one another aside, which over thousands of layers adds up to a staircase; so bands
/// of layers are placed separately, and meet where the graph is narrowest.
int endOfBand(const Layers& layers, int firstLayer) {
  constexpr std::ptrdiff_t kLeast = 20;
  constexpr std::ptrdiff_t kMost = 56;
  const auto first = layers.order.begin() + firstLayer;
  const auto isNarrower = [](const auto& a, const auto& b) { return a.size() < b.size(); };
  const auto end = layers.order.end() - first <= kMost
                       ? layers.order.end()
                       : std::min_element(first + kLeast, first + kMost, isNarrower);
  return static_cast<int>(end - layers.order.begin());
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

struct Column {
  double x = 0;
  /// The columns beside it, each with the least distance.
  std::vector<std::pair<int, double>> left;
  std::vector<std::pair<int, double>> right;
  /// The other end of each edge to another column.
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

std::vector<double> placeColumns(const Layers& layers, const std::vector<int>& columnOf) {
  std::vector<Column> columns(columnOf.size());
  for (const std::vector<int>& layer : layers.order) {
    for (std::size_t at = 0; at + 1 < layer.size(); ++at) {
      const double distance = separation(layers.vertices[layer[at]], layers.vertices[layer[at + 1]]);
      columns[columnOf[layer[at]]].right.emplace_back(columnOf[layer[at + 1]], distance);
      columns[columnOf[layer[at + 1]]].left.emplace_back(columnOf[layer[at]], distance);
    }
  }
  for (int from = 0; from < std::ssize(layers.vertices); ++from) {
    for (const int to : layers.vertices[from].below) {
      if (columnOf[from] == columnOf[to]) continue;
      columns[columnOf[from]].linked.push_back(columnOf[to]);
      columns[columnOf[to]].linked.push_back(columnOf[from]);
    }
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

/// How far the edges run sideways, where those between two boxes count most.
double detourOf(const Layers& layers, const std::vector<double>& x) {
  double detour = 0;
  for (std::size_t from = 0; from < x.size(); ++from) {
    for (const int to : layers.vertices[from].below)
      detour +=
          std::abs(x[from] - x[to]) * (layers.vertices[from].isBox() && layers.vertices[to].isBox() ? 2 : 1);
  }
  return detour;
}

std::vector<double> placeBand(const Layers& band) {
  const EdgeSet yielding = edgesCrossingTrunks(band);
  std::vector<double> best;
  for (const Sweep sweep : {Sweep{true, true}, {true, false}, {false, true}, {false, false}}) {
    std::vector<double> x = placeColumns(band, alignIntoColumns(band, yielding, sweep));
    if (best.empty() || detourOf(band, x) < detourOf(band, best)) best = std::move(x);
  }
  return best;
}

/// Shifts a band to continue the one above, as far as that keeps its boxes near the drawing's axis.
void joinBand(const Layers& whole, const LayerSlice& band, const std::vector<double>& own,
              std::vector<double>& x) {
  constexpr double kMostDrift = 300;
  std::vector<double> boxes;
  for (std::size_t index = 0; index < own.size(); ++index) {
    if (band.layers.vertices[index].isBox()) boxes.push_back(own[index]);
  }
  std::ranges::sort(boxes);
  const double centering = boxes.empty() ? 0 : -boxes[boxes.size() / 2];
  double shift = centering;
  for (const int index : band.layers.order.front()) {
    const Vertex& vertex = whole.vertices[band.originals[index]];
    for (const int upper : vertex.above) {
      if (vertex.isBox() && whole.vertices[upper].isBox()) shift = x[upper] - own[index];
    }
  }
  shift = std::clamp(shift, centering - kMostDrift, centering + kMostDrift);
  for (std::size_t index = 0; index < own.size(); ++index) x[band.originals[index]] = own[index] + shift;
}

}  // namespace

std::vector<double> placeHorizontally(const Layers& layers, const Progress& progress) {
  std::vector<double> centers(layers.vertices.size());
  for (int first = 0, end = 0; first < std::ssize(layers.order); first = end) {
    progress.throwIfCancelled();
    end = endOfBand(layers, first);
    const LayerSlice band = sliceOf(layers, first, end);
    joinBand(layers, band, placeBand(band.layers), centers);
  }
  straightenTrunks(layers, centers);
  return centers;
}

}  // namespace gw
