#include "core/memory/buffer.h"

#include <algorithm>

#include "core/base/checked_math.h"

namespace gw {

std::vector<Extent> Buffer::extents() const {
  std::vector<Extent> used;
  const auto add = [&](Extent extent) {
    if (extent.lower < extent.upper && extent.low < extent.high) used.push_back(extent);
  };
  std::int64_t time = lower;
  for (const Extent& gap : gaps) {
    add({time, gap.lower, 0, size});
    add(gap);
    time = gap.upper;
  }
  add({time, upper, 0, size});
  return used;
}

std::vector<LiveLevel> liveBytes(const std::vector<Buffer>& buffers) {
  std::vector<LiveLevel> changes;
  for (const Buffer& buffer : buffers) {
    for (const Extent& extent : buffer.extents()) {
      changes.push_back({extent.lower, extent.high - extent.low});
      changes.push_back({extent.upper, extent.low - extent.high});
    }
  }
  std::ranges::sort(changes, {}, &LiveLevel::time);
  std::vector<LiveLevel> levels;
  for (const LiveLevel& change : changes) {
    if (levels.empty() || levels.back().time != change.time)
      levels.push_back({change.time, levels.empty() ? 0 : levels.back().bytes});
    levels.back().bytes = checkedAdd(levels.back().bytes, change.bytes);
  }
  return levels;
}

std::int64_t lowerBoundOf(const std::vector<Buffer>& buffers) {
  std::int64_t bound = 0;
  for (const LiveLevel& level : liveBytes(buffers)) bound = std::max(bound, level.bytes);
  for (const Buffer& buffer : buffers)
    bound = std::max(bound, checkedAdd(buffer.pinnedOffset.value_or(0), buffer.size));
  return bound;
}

std::int64_t heightOf(const std::vector<Buffer>& buffers, const Offsets& offsets) {
  std::int64_t height = 0;
  for (std::size_t index = 0; index < buffers.size(); ++index)
    height = std::max(height, offsets[index] + buffers[index].size);
  return height;
}

std::int64_t roundUp(std::int64_t bytes, std::int64_t alignment) {
  return checkedMultiply(ceilDivide(bytes, alignment), alignment);
}

}  // namespace gw
