#include "core/memory/memory_map.h"

#include <algorithm>
#include <cmath>

namespace gw {
namespace {

constexpr int kNarrowestBlock = 3;
constexpr double kFlattestBlock = 1.5;

/// Which cells of a view are covered. Adding an area costs the same whatever its size.
class Coverage {
 public:
  Coverage(const MapArea& view, int columns, int rows) : view_(view), columns_(columns), rows_(rows) {}

  void add(const MapArea& area) {
    corners_.resize(static_cast<std::size_t>(columns_ + 1) * (rows_ + 1));
    const auto cells = [](double from, double to, int count) {
      const auto first = static_cast<int>(std::clamp(std::floor(from * count), 0.0, count - 1.0));
      return std::pair(first, static_cast<int>(std::clamp(std::round(to * count), first + 1.0, 1.0 * count)));
    };
    const auto [left, right] =
        cells((area.left - view_.left) / view_.width(), (area.right - view_.left) / view_.width(), columns_);
    const auto [bottom, top] = cells((area.bottom - view_.bottom) / view_.height(),
                                     (area.top - view_.bottom) / view_.height(), rows_);
    ++at(left, bottom);
    --at(left, top);
    --at(right, bottom);
    ++at(right, top);
  }

  /// Upright runs of covered cells. Those that repeat in the next column are joined.
  std::vector<MapArea> areas() {
    std::vector<MapArea> found;
    if (corners_.empty()) return found;
    std::vector<int> changes(rows_ + 1);
    std::size_t previous = 0;
    for (int column = 0; column < columns_; ++column) {
      const double right = view_.left + view_.width() * (column + 1) / columns_;
      const int* own = &at(column, 0);
      if (std::all_of(own, own + rows_ + 1, [](int change) { return change == 0; })) {
        for (std::size_t run = previous; run < found.size(); ++run) found[run].right = right;
        continue;
      }
      previous = found.size();
      for (int row = 0, depth = 0; row <= rows_; ++row) {
        const bool wasCovered = depth > 0;
        depth += changes[row] += own[row];
        if (wasCovered == (depth > 0)) continue;
        const double bytes = view_.bottom + view_.height() * row / rows_;
        if (!wasCovered) found.push_back({view_.left + view_.width() * column / columns_, right, bytes});
        found.back().top = bytes;
      }
    }
    return found;
  }

 private:
  int& at(int column, int row) { return corners_[static_cast<std::size_t>(column) * (rows_ + 1) + row]; }

  MapArea view_;
  int columns_;
  int rows_;
  std::vector<int> corners_;
};

}  // namespace

MemoryMap::MemoryMap(Plan plan) : plan_(std::move(plan)), levels_(liveBytes(plan_.buffers)) {
  if (!levels_.empty()) peak_ = *std::ranges::max_element(levels_, {}, &LiveLevel::bytes);
  std::vector<std::size_t> latestBlockIn(plan_.buffers.size());
  for (std::size_t index = 0; index < plan_.tensors.size(); ++index) {
    const PlannedTensor& tensor = plan_.tensors[index];
    const std::int64_t offset = plan_.offsetOf(tensor);
    if (tensor.inside) {
      const auto step = static_cast<double>(tensor.first);
      // One that shares an earlier tensor's bytes is drawn over it.
      if (tensor.bytes > 0)
        blocks_.push_back({{step + tensor.inside->from, step + tensor.inside->until,
                            static_cast<double>(offset), static_cast<double>(offset + tensor.bytes)},
                           index});
      continue;
    }
    // A model's buffer has gaps only where its tensors differ in size.
    const Buffer& buffer = plan_.buffers[tensor.buffer];
    const bool varies =
        tensor.value && !buffer.gaps.empty() && plan_.options.runtime != RuntimeKind::Firmware;
    for (const Extent& extent :
         varies ? std::vector{Extent{buffer.lower, buffer.upper, 0, tensor.bytes}} : buffer.extents()) {
      MapArea area{static_cast<double>(extent.lower), static_cast<double>(extent.upper),
                   static_cast<double>(offset + extent.low), static_cast<double>(offset + extent.high)};
      if (tensor.sharing != Sharing::None) {
        Block& earlier = blocks_[latestBlockIn[tensor.buffer]];
        area.left = earlier.area.right = static_cast<double>(tensor.first) + 0.5;
        if (plan_.tensors[earlier.tensor].bytes > tensor.bytes) narrowed_.insert(earlier.tensor);
      }
      latestBlockIn[tensor.buffer] = blocks_.size();
      blocks_.push_back({area, index});
    }
  }
}

std::int64_t MemoryMap::endStep() const {
  return std::max({std::ssize(plan_.order), levels_.empty() ? 0 : levels_.back().time, firstStep() + 1});
}

std::int64_t MemoryMap::liveBytesAt(std::int64_t step) const {
  const auto after = std::ranges::upper_bound(levels_, step, {}, &LiveLevel::time);
  return after == levels_.begin() ? 0 : std::prev(after)->bytes;
}

std::vector<std::size_t> MemoryMap::largestFirst(std::vector<std::size_t> tensors) const {
  tensors.erase(std::unique(tensors.begin(), tensors.end()), tensors.end());
  std::ranges::stable_sort(tensors, std::greater(),
                           [&](std::size_t tensor) { return plan_.tensors[tensor].bytes; });
  return tensors;
}

double MemoryMap::endOf(const Block& block) const {
  return narrowed_.contains(block.tensor) ? std::ceil(block.area.right) : block.area.right;
}

std::vector<std::size_t> MemoryMap::aliveAt(std::int64_t step) const {
  const auto end = static_cast<double>(step + 1);
  std::vector<std::size_t> alive;
  for (const Block& block : blocks_) {
    const PlannedTensor& tensor = plan_.tensors[block.tensor];
    if (tensor.inside ? tensor.first == step && tensor.sharing == Sharing::None
                      : block.area.left < end && endOf(block) >= end)
      alive.push_back(block.tensor);
  }
  return largestFirst(std::move(alive));
}

std::vector<std::size_t> MemoryMap::inTheWayOf(std::int64_t budget) const {
  // For each stretch of steps over the budget, the end of its first and of its last step.
  std::vector<std::pair<double, double>> overfull;
  for (std::size_t index = 0; index + 1 < levels_.size(); ++index) {
    if (levels_[index].bytes > budget)
      overfull.emplace_back(levels_[index].time + 1, levels_[index + 1].time);
  }
  std::vector<std::size_t> found;
  for (const Block& block : blocks_) {
    const auto& [area, tensor] = block;
    const auto stretch =
        std::ranges::upper_bound(overfull, area.left, {}, &std::pair<double, double>::second);
    const bool isAtOverfullStep =
        stretch != overfull.end() && std::max(stretch->first, std::floor(area.left) + 1) <= endOf(block);
    if (overfull.empty() ? area.top > static_cast<double>(budget) : isAtOverfullStep) found.push_back(tensor);
  }
  return largestFirst(std::move(found));
}

std::optional<std::size_t> MemoryMap::tensorAt(double step, double bytes, double stepSlack,
                                               double byteSlack) const {
  std::optional<std::size_t> nearest;
  double least = 1;
  for (const auto& [area, tensor] : blocks_) {
    const double distance = std::max(std::max(area.left - step, step - area.right) / stepSlack,
                                     std::max(area.bottom - bytes, bytes - area.top) / byteSlack);
    if (distance >= least) continue;
    least = distance;
    nearest = tensor;
  }
  return nearest;
}

MapDrawList MemoryMap::drawList(const MapArea& view, int width, int height,
                                const std::vector<bool>& marked) const {
  MapDrawList list;
  if (width < kNarrowestBlock || height < 1) return list;
  Coverage folded(view, width / kNarrowestBlock, height);
  Coverage foldedMarks = folded;
  const double narrowest = view.width() * kNarrowestBlock / width;
  const double flattest = view.height() * kFlattestBlock / height;
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    const auto& [area, tensor] = blocks_[index];
    if (area.right <= view.left || area.left >= view.right || area.top <= view.bottom ||
        area.bottom >= view.top)
      continue;
    if (area.width() >= narrowest && area.height() >= flattest) {
      list.blocks.push_back(index);
    } else {
      (!marked.empty() && marked[tensor] ? foldedMarks : folded).add(area);
    }
  }
  list.folded = folded.areas();
  list.foldedMarks = foldedMarks.areas();
  return list;
}

}  // namespace gw
