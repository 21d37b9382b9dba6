#include <map>
#include <numeric>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

Ints croppedAxes(const Call& op, std::size_t rank) {
  Ints all(rank);
  std::iota(all.begin(), all.end(), 0);
  return normalizeAxes(op.valueOr("axes", all), static_cast<std::int64_t>(rank));
}

void inferCenterCropPad(Inference& op) {
  if (!op.shape(0)) return;
  Dims shape = *op.shape(0);
  const Ints axes = croppedAxes(op, shape.size());
  const Dims sizes = op.elements(1).value_or(Dims(axes.size()));
  if (sizes.size() != axes.size()) fail("it has {} sizes for {} axes", sizes.size(), axes.size());
  for (std::size_t n = 0; n < axes.size(); ++n) shape[axes[n]] = sizes[n];
  op.setShape(0, std::move(shape));
}

void centerCropPad(Execution& op) {
  const std::int64_t rank = op.input(0).rank();
  Ints pads(2 * rank);
  for (std::int64_t axis = 0; axis < rank; ++axis) {
    const std::int64_t growth = op.outputShape()[axis] - op.input(0).shape()[axis];
    pads[axis] = growth / 2;
    pads[rank + axis] = growth - growth / 2;
  }
  op.setOutput(0, Compose(op)("Pad", {op.input(0), Tensor::list(pads)}));
}

Step tensorScatter(const Preparation& node) {
  const Shape shape = node.sizes(0);
  const std::int64_t axis = node.axis(node.rank());
  Shape others = node.sizes(1);
  if (axis == 0 || others.size() != shape.size())
    fail("the update {} does not fit the cache {}", formatShape(others), formatShape(shape));
  const std::int64_t length = std::exchange(others[axis], shape[axis]);
  if (others != shape || length > shape[axis])
    fail("the update does not fit the cache {}", formatShape(shape));
  return [=, wraps = node.text("mode") == "circular"](Execution& op) {
    const AxisSplit split = splitAt(shape, axis);
    const Ints starts = op.has(2) ? toVector<std::int64_t>(op.input(2).reshaped({shape[0]})) : Ints(shape[0]);
    copyElements(op.input(0), 0, op.output(), 0, op.input(0).count());
    for (std::int64_t lane = 0; lane < split.outer; ++lane) {
      const std::int64_t start = starts[lane / (split.outer / shape[0])];
      if (start < 0 || (!wraps && start > split.size - length))
        fail("the position {} is outside the cache", start);
      for (std::int64_t step = 0; step < length; ++step)
        copyElements(op.input(1), (lane * length + step) * split.inner, op.output(),
                     (lane * split.size + (start % split.size + step) % split.size) * split.inner,
                     split.inner);
    }
  };
}

void inferUnique(Inference& op) {
  const bool hasAxis = op.find<std::int64_t>("axis") != nullptr;
  if (!hasAxis) op.setShape(0, Dims(1));
  if (hasAxis && op.shape(0)) {
    Dims shape = *op.shape(0);
    shape[op.axis(std::ssize(shape))] = {};
    op.setShape(0, std::move(shape));
  }
  for (const int output : {1, 2, 3}) op.set(output, {ElementType::Int64, Dims(1)});
}

/// The positions along an axis that hold equal slices, by ascending slice.
template <class T>
std::vector<Ints> equalSlices(const std::vector<T>& elements, const AxisSplit& split) {
  std::map<std::vector<T>, Ints> positions;
  for (std::int64_t position = 0; position < split.size; ++position) {
    std::vector<T> slice;
    for (std::int64_t outer = 0; outer < split.outer; ++outer)
      std::copy_n(elements.begin() + (outer * split.size + position) * split.inner, split.inner,
                  std::back_inserter(slice));
    positions[slice].push_back(position);
  }
  std::vector<Ints> groups;
  groups.reserve(positions.size());
  for (auto& entry : positions) groups.push_back(std::move(entry.second));
  return groups;
}

Step unique(const Preparation& node) {
  const bool hasAxis = node.find<std::int64_t>("axis") != nullptr;
  return [hasAxis, axis = hasAxis ? node.axis(node.rank()) : 0, sorts = node.flag("sorted")](Execution& op) {
    const Tensor x = hasAxis ? op.input(0) : op.input(0).reshaped({op.input(0).count()});
    const AxisSplit split = splitAt(x.shape(), axis);
    if (isFloating(x.type()) && std::ranges::any_of(toVector<double>(x), isNan<double>))
      failUnsupported("runtimes disagree on whether NaNs are equal");
    std::vector<Ints> groups = x.type() == ElementType::String
                                   ? equalSlices(toVector<std::string>(x), split)
                                   : (isFloating(x.type()) ? equalSlices(toVector<double>(x), split)
                                                           : equalSlices(toVector<std::int64_t>(x), split));
    if (!sorts) std::ranges::sort(groups);
    Ints firsts;
    Ints counts;
    Ints inverse(split.size);
    for (const Ints& group : groups) {
      for (const std::int64_t position : group) inverse[position] = std::ssize(firsts);
      firsts.push_back(group.front());
      counts.push_back(std::ssize(group));
    }
    op.setOutput(0, Compose(op)("Gather", {x, Tensor::list(firsts)}, {{"axis", axis}}));
    op.setOutput(1, Tensor::list(firsts));
    op.setOutput(2, Tensor::list(inverse));
    op.setOutput(3, Tensor::list(counts));
  };
}

}  // namespace

void addPlacing(OperatorRegistry& ops) {
  const Family family{ops, {.bases = {&classes::kDataMovement}}};
  family.add("CenterCropPad", {18},
             {.inputs = "x shape",
              .attributes = "axes: ints?",
              .shapeRule = inferCenterCropPad,
              .kernel = centerCropPad});
  family.add("TensorScatter", {24},
             {.inputs = "cache update starts?",
              .attributes = "axis = -2, mode = 'linear'",
              .shapeRule = sameShapeAsInput,
              .kernel = tensorScatter});
  family.add("Unique", {11},
             {.bases = {&classes::kOperator},
              .inputs = "x",
              .attributes = "axis: int?, sorted = 1",
              .shapeRule = inferUnique,
              .kernel = unique});
}

}  // namespace gw
