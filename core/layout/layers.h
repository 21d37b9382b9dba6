#pragma once

#include <vector>

#include "core/layout/layout.h"

namespace gw {

/// A graph whose edges all join neighbouring layers. The first vertices are the boxes; the others carry a net
/// through a layer, one per net however many readers lie below.
struct Layers {
  struct Vertex {
    int layer = 0;
    int position = 0;
    double width = 0;
    /// The net that it carries, or -1 for a box.
    int net = -1;
    std::vector<int> above;
    std::vector<int> below;

    bool isBox() const { return net < 0; }
  };

  struct Edge {
    int net;
    int from;
    int to;
  };

  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
  /// Each layer's vertices from left to right.
  std::vector<std::vector<int>> order;
};

/// The least distance between the centres of two neighbours in a layer.
inline double separation(const Layers::Vertex& a, const Layers::Vertex& b) {
  const auto margin = [](const Layers::Vertex& vertex) { return vertex.isBox() ? 11.0 : 7.0; };
  return (a.width + b.width) / 2 + margin(a) + margin(b);
}

/// Throws if the edges would need more than `kMaxLayerVertices`.
Layers assignLayers(const std::vector<Size>& sizes, const std::vector<Net>& nets);

inline constexpr long kMaxLayerVertices = 5'000'000;

/// Some layers as a graph of their own, numbered in reading order, which keeps neighbours close in memory.
struct LayerSlice {
  Layers layers;
  /// For each vertex, its number in the whole.
  std::vector<int> originals;
};
LayerSlice sliceOf(const Layers& whole, int firstLayer, int endLayer);

void reduceCrossings(Layers& whole, const Progress& progress);

/// The centre of each vertex, after Brandes and Köpf, "Fast and Simple Horizontal Coordinate Assignment".
std::vector<double> placeHorizontally(const Layers& layers, const Progress& progress);

/// Takes out the jogs where a trunk passes from band to band, as far as there is room nearby.
void straightenTrunks(const Layers& layers, std::vector<double>& x);

}  // namespace gw
