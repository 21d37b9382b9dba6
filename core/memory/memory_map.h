#pragma once

#include <set>

#include "core/memory/plan.h"

namespace gw {

/// A part of the map: steps across, bytes up.
struct MapArea {
  double left = 0;
  double right = 1;
  double bottom = 0;
  double top = 1;

  double width() const { return right - left; }
  double height() const { return top - bottom; }
  bool operator==(const MapArea&) const = default;
};

/// What to paint of one area. Its size follows the pixels, not the tensors.
struct MapDrawList {
  /// Indices of the blocks that are large enough to be seen one by one.
  std::vector<std::size_t> blocks;
  /// Where there are smaller ones, and where some of those are marked.
  std::vector<MapArea> folded;
  std::vector<MapArea> foldedMarks;
};

/// A plan as a picture, and the questions that can be asked of it. Tensors are given by their index.
class MemoryMap {
 public:
  struct Block {
    MapArea area;
    std::size_t tensor;
  };

  explicit MemoryMap(Plan plan);

  const Plan& plan() const { return plan_; }
  /// They do not overlap: a tensor that takes over another's bytes does so in the middle of its step.
  const std::vector<Block>& blocks() const { return blocks_; }
  const std::vector<LiveLevel>& levels() const { return levels_; }
  /// The first step with the most live bytes.
  const LiveLevel& peak() const { return peak_; }
  std::int64_t firstStep() const {
    return levels_.empty() ? 0 : std::min<std::int64_t>(levels_.front().time, 0);
  }
  std::int64_t endStep() const;

  std::int64_t liveBytesAt(std::int64_t step) const;
  /// The largest first. Of tensors that share a buffer only the latest is given.
  std::vector<std::size_t> aliveAt(std::int64_t step) const;
  /// Those alive at a step that needs more than the budget. If there is no such step, those placed above it.
  std::vector<std::size_t> inTheWayOf(std::int64_t budget) const;
  /// The block that a point is in, or else the nearest within the slack.
  std::optional<std::size_t> tensorAt(double step, double bytes, double stepSlack, double byteSlack) const;

  /// `marked` is by tensor, or empty.
  MapDrawList drawList(const MapArea& view, int width, int height,
                       const std::vector<bool>& marked = {}) const;

 private:
  std::vector<std::size_t> largestFirst(std::vector<std::size_t> tensors) const;

  double endOf(const Block& block) const;

  Plan plan_;
  /// Tensors that a smaller one overwrites. They set the bytes of that step, so they count as alive in it.
  std::set<std::size_t> narrowed_;
  std::vector<Block> blocks_;
  std::vector<LiveLevel> levels_;
  LiveLevel peak_;
};

}  // namespace gw
