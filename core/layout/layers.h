#pragma once

#include <span>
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
    /// The innermost that it lies in, or -1.
    int frame = -1;
    /// How many edges it stands for, if it carries a net.
    int readers = 1;
    std::vector<int> above;
    std::vector<int> below;

    bool isBox() const { return net < 0; }
  };

  struct Edge {
    int net;
    int from;
    int to;
  };

  /// It has a vertex in each of its layers.
  struct Frame {
    int parent = -1;
    int depth = 0;
    int firstLayer = 0;
    int endLayer = 0;
    double titleWidth = 0;
  };

  std::vector<Frame> frames;
  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
  /// Each layer's vertices from left to right.
  std::vector<std::vector<int>> order;
};

struct Ranking {
  std::vector<int> layerOfBox;
  std::vector<int> frameOfBox;
  std::vector<Layers::Frame> frames;
};

/// A frame takes part as one tall box, so what reads its results starts below it.
Ranking rankBoxes(int count, const std::vector<Net>& nets, const Arrangement& arrangement);

/// Throws if the edges would need more than `kMaxLayerVertices`.
Layers assignLayers(const std::vector<Size>& sizes, const std::vector<Net>& nets,
                    const Arrangement& arrangement);

inline constexpr long kMaxLayerVertices = 5'000'000;

/// Keeps the vertices of each frame together, and two frames on the same sides of each other.
class FrameGatherer {
 public:
  explicit FrameGatherer(const std::vector<Layers::Frame>& frames) : frames_(frames), seen_(frames.size()) {}

  /// Frames that were in the layer of the call before keep their order.
  void gather(Layers& layers, std::vector<int>& layer);

 private:
  struct Sighting {
    long call = -1;
    int place = 0;
  };

  void gatherWithin(const Layers& layers, std::span<int> vertices, int depth);

  const std::vector<Layers::Frame>& frames_;
  std::vector<Sighting> seen_;
  long call_ = 0;
};

void reduceCrossings(Layers& whole, const Progress& progress);

struct Placing {
  /// The centre of each vertex.
  std::vector<double> x;
  std::vector<double> frameLefts;
  std::vector<double> frameRights;
};

/// Makes the edges travel as little sideways as it can. The drawing starts at zero.
Placing placeHorizontally(const Layers& layers, const Progress& progress);

}  // namespace gw
