#pragma once

#include <algorithm>
#include <vector>

#include "core/ops/windows/window.h"

namespace gw {

/// Where each tap of a window reads, as runs along the last axis. Convolutions of any rank, their transposes
/// and pools are all loops over these runs.
class WindowScan {
 public:
  /// The window takes each of `positions` over a plane of shape `plane`. Both are N×C×spatial.
  WindowScan(const Window& window, const Shape& positions, const Shape& plane);

  std::int64_t taps() const { return std::ssize(columns_); }
  std::int64_t rows() const { return rows_; }
  std::int64_t rowLength() const { return rowLength_; }
  std::int64_t positionCount() const { return rows_ * rowLength_; }
  std::int64_t planeSize() const { return planeSize_; }

  /// Calls `visit(position, source)` wherever the tap falls inside the plane, for the rows [firstRow,
  /// endRow).
  template <class Visit>
  void forEach(std::int64_t tap, std::int64_t firstRow, std::int64_t endRow, const Visit& visit) const {
    const auto [first, end, offset] = columns_[tap];
    for (std::int64_t row = firstRow; row < endRow; ++row) {
      const std::int64_t start = rowStarts_[tap * rows_ + row];
      if (start < 0) continue;
      const auto along = [&, position = row * rowLength_, source = start + offset, from = first,
                          to = end](std::int64_t step) {
        for (std::int64_t column = from; column < to; ++column)
          visit(position + column, source + column * step);
      };
      // A step that the compiler can see lets it vectorise the loop.
      if (step_ == 1) {
        along(1);
      } else if (step_ == 2) {
        along(2);
      } else {
        along(step_);
      }
    }
  }

  template <class Visit>
  void forEach(const Visit& visit) const {
    for (std::int64_t tap = 0; tap < taps(); ++tap) forEach(tap, 0, rows_, visit);
  }

 private:
  struct Columns {
    std::int64_t first;
    std::int64_t end;
    std::int64_t offset;
  };

  std::int64_t rows_;
  std::int64_t rowLength_;
  std::int64_t planeSize_;
  std::int64_t step_;
  std::vector<Columns> columns_;
  /// By tap and row; -1 where the row falls in the padding.
  Ints rowStarts_;
};

}  // namespace gw
