#include <algorithm>
#include <limits>
#include <numeric>

#include "core/ops/execution.h"
#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/parameters.h"
#include "core/ops/upgrades/steps.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

// Exporters write "to the end" as the largest 32-bit or 64-bit integer.
constexpr std::int64_t kFar = std::numeric_limits<std::int32_t>::max();

/// A position counted from either end, held within [low, high].
Dim clampPosition(const Dim& position, const Dim& size, const Dim& low, const Dim& high) {
  if (!size.number() && position.isAtLeast(kFar)) return high;
  if (!size.number() && Dim(-kFar).isAtLeast(position)) return low;
  if (position.isAtLeast(0)) return minOf(position, high);
  if (low.is(0) && (size + position).is(0)) return 0;
  return Dim(-1).isAtLeast(position) ? maxOf(size + position, low) : Dim();
}

SliceRange rangeOf(const Dim& size, const Dim& start, const Dim& end, const Dim& givenStep) {
  if (!givenStep.number()) return {{}, {}};
  if (givenStep.is(0)) fail("a step is zero");
  const std::int64_t step = std::max(*givenStep.number(), -std::numeric_limits<std::int64_t>::max());
  if (size.is(0)) return {0, 0};
  if (step > 0) {
    const Dim first = clampPosition(start, size, 0, size);
    return {first, ceilDiv(maxOf(clampPosition(end, size, 0, size), first) - first, step), step};
  }
  if (end.isAtLeast(kFar))
    failUnsupported("runtimes disagree on a backward slice that ends at {}", end.toString());
  if (!size.number()) {
    const bool reversesAll = (start.is(-1) || start.isAtLeast(kFar)) && Dim(-kFar).isAtLeast(end);
    return {size - 1, reversesAll ? ceilDiv(size, -step) : Dim(), step};
  }
  const Dim first = clampPosition(start, size, 0, size - 1);
  return {first, ceilDiv(first - minOf(clampPosition(end, size, -1, size - 1), first), -step), step};
}

void inferSlice(Inference& op) {
  if (!op.shape(0)) return;
  const std::vector<SliceRange> ranges = sliceRangesOf(op, *op.shape(0));
  Dims shape;
  for (const SliceRange& range : ranges) shape.push_back(range.count);
  op.setShape(0, std::move(shape));

  const std::optional<Dims> elements = ranges.size() == 1 ? op.elements(0) : std::nullopt;
  if (!elements || !ranges[0].start.number() || !ranges[0].count.number()) return;
  Dims picked;
  for (std::int64_t index = 0; index < *ranges[0].count.number(); ++index) {
    picked.push_back((*elements)[*ranges[0].start.number() + index * ranges[0].step]);
  }
  op.setElements(std::move(picked));
}

Step slice(const Preparation& node) {
  const std::vector<SliceRange> ranges = sliceRangesOf(node, *node.shape(0));
  Ints strides = stridesOf(node.sizes(0));
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
    if (!ranges[axis].start.number()) fail("starts, ends, axes and steps must be lists of int32 or int64");
    offset += *ranges[axis].start.number() * strides[axis];
    if (node.outputShape()[axis] > 1) strides[axis] *= ranges[axis].step;
  }
  return [=](Execution& op) { copyStrided(op.input(0), offset, strides, op.outputShape(), op.output()); };
}

}  // namespace

std::vector<SliceRange> sliceRangesOf(const Call& op, const Dims& input) {
  const std::optional<Dims> starts = op.elements(kSliceStarts);
  const std::optional<Dims> ends = op.elements(kSliceEnds);
  std::optional<Ints> axes = op.integers(kSliceAxes);
  if (!starts || !ends || !axes) return std::vector<SliceRange>(input.size());
  if (!op.isGiven(kSliceAxes)) {
    axes->resize(starts->size());
    std::iota(axes->begin(), axes->end(), 0);
  }
  const Dims steps = op.has(4) ? op.elements(4).value_or(Dims(axes->size())) : Dims(axes->size(), 1);
  if (starts->size() != axes->size() || ends->size() != axes->size() || steps.size() != axes->size()) {
    fail("starts, ends, axes and steps differ in length");
  }
  std::vector<SliceRange> ranges;
  for (const Dim& size : input) ranges.push_back({0, size});
  axes = normalizeAxes(*axes, std::ssize(input));
  for (std::size_t n = 0; n < axes->size(); ++n) {
    ranges[(*axes)[n]] = rangeOf(input[(*axes)[n]], (*starts)[n], (*ends)[n], steps[n]);
  }
  return ranges;
}

void addSlice(OperatorRegistry& ops) {
  Family{ops}.add("Slice", {1, 10, 11, 13},
                  {.bases = {&classes::kIndexing},
                   .inputs = "x starts? ends? axes? steps?",
                   .attributes = "starts ends: ints before 10, axes: ints? before 10",
                   .shapeRule = inferSlice,
                   .kernel = slice,
                   .gradient = {gradients::followElements},
                   .upgrade = upgrades::slice});
}

}  // namespace gw
