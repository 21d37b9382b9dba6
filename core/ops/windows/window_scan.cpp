#include "core/ops/windows/window_scan.h"

#include "core/base/checked_math.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

constexpr std::int64_t kMostEntries = std::int64_t{1} << 26U;

}  // namespace

WindowScan::WindowScan(const Window& window, const Shape& positions, const Shape& plane)
    : rowLength_(positions.back()),
      planeSize_(elementCount(std::span(plane).subspan(2))),
      step_(window.back().stride) {
  const Shape rowShape(positions.begin() + 2, positions.end() - 1);
  rows_ = elementCount(rowShape);
  Shape kernel;
  for (const WindowAxis& axis : window) kernel.push_back(axis.kernel);
  const std::int64_t entries = checkedMultiply(elementCount(kernel), std::max<std::int64_t>(rows_, 1));
  if (entries > kMostEntries) failUnsupported("the window {} is too large", formatShape(kernel));
  Tensor::requireWithinLimit(ElementType::Int64, {entries});  // A fuzzer's limit is lower.
  rowStarts_.reserve(entries);
  const Ints strides = stridesOf(plane);
  const auto offsetOf = [&](std::size_t axis, std::int64_t tap) {
    return tap * window[axis].dilation - *window[axis].padBefore.number();
  };

  Ints tap(kernel.size());
  do {
    const std::int64_t offset = offsetOf(tap.size() - 1, tap.back());
    columns_.push_back({std::max<std::int64_t>(ceilDivide(-offset, step_), 0),
                        std::min(ceilDivide(plane.back() - offset, step_), rowLength_), offset});
    Ints row(rowShape.size());
    for (std::int64_t count = 0; count < rows_; ++count, advance(row, rowShape)) {
      std::int64_t start = 0;
      for (std::size_t axis = 0; axis < row.size() && start >= 0; ++axis) {
        const std::int64_t index = row[axis] * window[axis].stride + offsetOf(axis, tap[axis]);
        start = index >= 0 && index < plane[axis + 2] ? start + index * strides[axis + 2] : -1;
      }
      rowStarts_.push_back(start);
    }
  } while (advance(tap, kernel));
}

}  // namespace gw
