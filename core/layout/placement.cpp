#include <algorithm>
#include <cmath>
#include <set>

#include "core/layout/layers.h"
#include "core/layout/spacing_solver.h"

namespace gw {
namespace {

using Vertex = Layers::Vertex;

constexpr int kFramePadding = 10;
constexpr int kFar = 1 << 29;

/// What a pixel of sideways travel costs. A trunk would rather bend at its ends, and a chain not at all.
int weightBetween(const Vertex& upper, const Vertex& lower) {
  constexpr int kTurn = 8;
  constexpr int kUsual = 10;
  constexpr int kChain = 16;
  constexpr int kMostReaders = 4;
  if (!lower.isBox()) return (upper.isBox() ? kTurn : kUsual) * std::min(lower.readers, kMostReaders);
  if (!upper.isBox()) return kTurn;
  return upper.below.size() == 1 && lower.above.size() == 1 ? kChain : kUsual;
}

/// Places the vertices, and after them the left and the right side of each frame. Solving all at once would
/// take quadratic time, so it goes down in bands, each of which looks some way into the next.
class Placer {
 public:
  explicit Placer(const Layers& layers)
      : layers_(layers), x_(layers.vertices.size() + 2 * layers.frames.size()), local_(x_.size()) {
    for (int frame = 0; frame < std::ssize(layers.frames); ++frame) {
      x_[leftOf(frame)] = kFar;
      x_[leftOf(frame) + 1] = -kFar;
    }
    for (const std::vector<int>& layer : layers.order) listSpacings(layer);
    layerStarts_.push_back(spacings_.size());
  }

  Placing place(const Progress& progress) {
    constexpr int kVerticesPerBand = 160;
    constexpr int kVerticesAhead = 60;
    for (int first = 0, end = 0; first < std::ssize(layers_.order); first = end) {
      progress.throwIfCancelled();
      end = layerAfter(first, kVerticesPerBand);
      placeBand(first, end, layerAfter(end, kVerticesAhead));
    }
    meetAllSpacings();

    int left = kFar;
    for (int item = 0; item < std::ssize(x_); ++item) left = std::min(left, x_[item] - halfWidthOf(item));
    Placing placing;
    for (int item = 0; item < std::ssize(x_); ++item)
      (item < leftOf(0) ? placing.x : (isLeftSide(item) ? placing.frameLefts : placing.frameRights))
          .push_back(x_[item] - left);
    return placing;
  }

 private:
  int leftOf(int frame) const { return static_cast<int>(layers_.vertices.size()) + 2 * frame; }
  bool isLeftSide(int item) const { return item >= leftOf(0) && (item - leftOf(0)) % 2 == 0; }
  int halfWidthOf(int item) const {
    return item < leftOf(0) ? static_cast<int>(std::ceil(layers_.vertices[item].width / 2)) : 0;
  }

  int gapBetween(int left, int right) const {
    const bool isInside = isLeftSide(left) || (right >= leftOf(0) && !isLeftSide(right));
    const auto marginOf = [&](int item) {
      return item < leftOf(0) && layers_.vertices[item].isBox() ? 11 : 7;
    };
    return halfWidthOf(left) + halfWidthOf(right) +
           (isInside ? kFramePadding : marginOf(left) + marginOf(right));
  }

  void listSpacings(const std::vector<int>& layer) {
    layerStarts_.push_back(spacings_.size());
    int previous = -1;
    const auto append = [&](int item) {
      if (previous >= 0) spacings_.push_back({previous, item, gapBetween(previous, item)});
      previous = item;
    };
    std::vector<int> open;
    std::vector<int> wanted;
    const auto closeDownTo = [&](std::size_t count) {
      for (; open.size() > count; open.pop_back()) append(leftOf(open.back()) + 1);
    };
    for (const int index : layer) {
      const Vertex& vertex = layers_.vertices[index];
      wanted.clear();
      for (int frame = vertex.frame; frame >= 0; frame = layers_.frames[frame].parent)
        wanted.insert(wanted.begin(), frame);
      closeDownTo(std::ranges::mismatch(open, wanted).in1 - open.begin());
      while (open.size() < wanted.size()) {
        const Layers::Frame& frame = layers_.frames[open.emplace_back(wanted[open.size()])];
        append(leftOf(open.back()));
        if (frame.firstLayer == vertex.layer)
          spacings_.push_back({previous, index, static_cast<int>(frame.titleWidth)});
      }
      append(index);
    }
    closeDownTo(0);
  }

  int layerAfter(int first, int vertices) const {
    constexpr int kFewestLayers = 3;
    int end = first;
    for (; end < std::ssize(layers_.order) && (vertices > 0 || end - first < kFewestLayers); ++end)
      vertices -= static_cast<int>(layers_.order[end].size());
    return end;
  }

  /// Its number in the band's problem, in which 0 is the drawing's axis.
  int enter(int item, int guess) {
    if (local_[item] > 0) return local_[item];
    local_[item] = static_cast<int>(items_.size());
    items_.push_back(item);
    places_.push_back(guess);
    if (isLeftSide(item)) band_.push_back({enter(item + 1, guess), local_[item], 0, 1});
    return local_[item];
  }

  void enterLayer(int layer, std::set<std::pair<int, int>>& spacedSides) {
    // Columns that push one another aside would add up to a staircase.
    constexpr int kMostDrift = 500;
    const std::vector<int>& order = layers_.order[layer];
    for (const int index : order) {
      const Vertex& vertex = layers_.vertices[index];
      const int own = enter(index, 0);
      for (const int upper : vertex.above) {
        const int offset = local_[upper] > 0 ? 0 : x_[upper];
        const int weight = weightBetween(layers_.vertices[upper], vertex);
        band_.push_back({local_[upper], own, offset, weight});
        band_.push_back({own, local_[upper], -offset, weight});
        places_[own] = places_[local_[upper]] + offset;
      }
    }
    if (constexpr int kLayersPerTether = 4; layer % kLayersPerTether == 0 && !order.empty()) {
      band_.push_back({0, local_[order[order.size() / 2]], -kMostDrift, kLayersPerTether});
      band_.push_back({local_[order[order.size() / 2]], 0, -kMostDrift, kLayersPerTether});
    }
    for (std::size_t index = layerStarts_[layer]; index < layerStarts_[layer + 1]; ++index) {
      const Spacing& spacing = spacings_[index];
      if (std::min(spacing.from, spacing.to) >= leftOf(0) &&
          !spacedSides.emplace(spacing.from, spacing.to).second)
        continue;
      const int from = enter(spacing.from, 0);
      band_.push_back({from, enter(spacing.to, places_[from]), spacing.gap});
    }
  }

  void placeBand(int first, int end, int endAhead) {
    items_ = {-1};
    places_ = {0};
    band_.clear();
    std::set<std::pair<int, int>> spacedSides;
    std::size_t kept = 0;
    for (int layer = first; layer < endAhead; ++layer) {
      enterLayer(layer, spacedSides);
      if (layer < end) kept = items_.size();
    }
    solveSpacings(band_, places_);
    for (std::size_t index = 1; index < items_.size(); ++index) {
      const int item = items_[index];
      local_[item] = 0;
      if (index >= kept) continue;
      x_[item] = item < leftOf(0) ? places_[index]
                                  : (isLeftSide(item) ? std::min(x_[item], places_[index])
                                                      : std::max(x_[item], places_[index]));
    }
  }

  /// A frame is as wide as in its widest band, and pushes aside what is beside it in the others.
  void meetAllSpacings() {
    const auto isMet = [&](const Spacing& spacing) {
      return x_[spacing.to] - x_[spacing.from] >= spacing.gap;
    };
    if (std::ranges::all_of(spacings_, isMet)) return;
    std::vector<std::vector<const Spacing*>> leaving(x_.size());
    std::vector<int> waiting(x_.size());
    for (const Spacing& spacing : spacings_) {
      leaving[spacing.from].push_back(&spacing);
      ++waiting[spacing.to];
    }
    std::vector<int> sorted;
    for (int item = 0; item < std::ssize(x_); ++item) {
      if (waiting[item] == 0) sorted.push_back(item);
    }
    for (std::size_t at = 0; at < sorted.size(); ++at) {
      for (const Spacing* spacing : leaving[sorted[at]]) {
        if (!isLeftSide(spacing->to) && !isMet(*spacing)) x_[spacing->to] = x_[spacing->from] + spacing->gap;
        if (--waiting[spacing->to] == 0) sorted.push_back(spacing->to);
      }
    }
    for (const int item : std::vector(sorted.rbegin(), sorted.rend())) {
      for (const Spacing* spacing : leaving[item])
        x_[item] = std::min(x_[item], x_[spacing->to] - spacing->gap);
    }
  }

  const Layers& layers_;
  std::vector<int> x_;
  /// Between the neighbours of each layer in turn.
  std::vector<Spacing> spacings_;
  std::vector<std::size_t> layerStarts_;

  std::vector<int> local_;
  std::vector<int> items_;
  std::vector<int> places_;
  std::vector<Spacing> band_;
};

}  // namespace

Placing placeHorizontally(const Layers& layers, const Progress& progress) {
  return Placer(layers).place(progress);
}

}  // namespace gw
