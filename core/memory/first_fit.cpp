#include "core/memory/first_fit.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace gw {
namespace {

/// Byte ranges in order, joined where they touch.
class RangeSet {
 public:
  void add(std::int64_t low, std::int64_t high) {
    const auto first = std::ranges::lower_bound(ranges_, low, {}, &Range::high);
    const auto end = std::ranges::upper_bound(first, ranges_.end(), high, {}, &Range::low);
    if (first == end) {
      ranges_.insert(first, {low, high});
      return;
    }
    *first = {std::min(low, first->low), std::max(high, std::prev(end)->high)};
    ranges_.erase(std::next(first), end);
  }

  /// The lowest start from `low` on at which that many bytes are free.
  std::int64_t freeFrom(std::int64_t low, std::int64_t bytes) const {
    auto range = std::ranges::upper_bound(ranges_, low, {}, &Range::high);
    for (; range != ranges_.end() && range->low < low + bytes; ++range) low = range->high;
    return low;
  }

 private:
  struct Range {
    std::int64_t low;
    std::int64_t high;
  };

  std::vector<Range> ranges_;
};

/// A segment tree over time, so that a buffer meets a few joined ranges instead of each of its neighbours.
class Occupancy {
 public:
  explicit Occupancy(const std::vector<Buffer>& buffers) {
    for (const Buffer& buffer : buffers) {
      for (const Extent& extent : buffer.extents()) times_.push_back(extent.lower);
    }
    std::ranges::sort(times_);
    times_.erase(std::unique(times_.begin(), times_.end()), times_.end());
    leaves_ = std::bit_ceil(times_.size());
    throughout_.resize(2 * leaves_);
    sometimes_.resize(2 * leaves_);
  }

  std::int64_t lowestOffsetFor(const Buffer& buffer) const {
    std::vector<std::pair<const RangeSet*, Extent>> obstacles;
    for (const Extent& extent : buffer.extents()) {
      visit(extent, [&](std::size_t node, bool isCovered) {
        obstacles.emplace_back(&(isCovered ? sometimes_ : throughout_)[node], extent);
      });
    }
    std::int64_t offset = 0;
    for (std::size_t at = 0, agreeing = 0; agreeing < obstacles.size(); at = (at + 1) % obstacles.size()) {
      const auto& [taken, extent] = obstacles[at];
      const std::int64_t free = taken->freeFrom(offset + extent.low, extent.high - extent.low) - extent.low;
      agreeing = free == offset ? agreeing + 1 : 0;
      if (free != offset) offset = roundUp(free, buffer.alignment);
    }
    return offset;
  }

  void add(const Buffer& buffer, std::int64_t offset) {
    for (const Extent& extent : buffer.extents()) {
      visit(extent, [&](std::size_t node, bool isCovered) {
        sometimes_[node].add(offset + extent.low, offset + extent.high);
        if (isCovered) throughout_[node].add(offset + extent.low, offset + extent.high);
      });
    }
  }

 private:
  /// The largest nodes that the extent covers, and the nodes above them.
  template <class Visit>
  void visit(const Extent& extent, const Visit& visitNode) const {
    const auto leafAt = [&](std::int64_t time) {
      return leaves_ + static_cast<std::size_t>(std::ranges::lower_bound(times_, time) - times_.begin());
    };
    const std::size_t first = leafAt(extent.lower);
    const std::size_t end = leafAt(extent.upper);
    for (std::size_t left = first, right = end; left < right; left /= 2, right /= 2) {
      if (left % 2 == 1) visitNode(left++, true);
      if (right % 2 == 1) visitNode(--right, true);
    }
    for (std::size_t width = 2; width <= leaves_; width *= 2) {
      if (first % width != 0) visitNode(first / width, false);
      if (end % width != 0) visitNode(end / width, false);
    }
  }

  std::vector<std::int64_t> times_;
  std::size_t leaves_;
  /// By node: what is taken during the whole of its time, and what during any of it.
  std::vector<RangeSet> throughout_;
  std::vector<RangeSet> sometimes_;
};

}  // namespace

Offsets firstFit(const std::vector<Buffer>& buffers, const std::function<double(const Buffer&)>& priority,
                 const Progress& progress) {
  std::vector<std::size_t> order(buffers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
    return std::pair(buffers[index].pinnedOffset.has_value(), priority(buffers[index]));
  });
  Occupancy occupancy(buffers);
  Offsets offsets(buffers.size());
  for (const std::size_t index : order) {
    progress.throwIfCancelled();
    const Buffer& buffer = buffers[index];
    offsets[index] = buffer.pinnedOffset ? *buffer.pinnedOffset : occupancy.lowestOffsetFor(buffer);
    occupancy.add(buffer, offsets[index]);
  }
  return offsets;
}

}  // namespace gw
