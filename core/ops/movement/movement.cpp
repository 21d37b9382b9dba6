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

using namespace classes;

void inferTranspose(Inference& op) {
  if (const Dims* input = op.shape(0))
    op.setShape(0, permuted(*input, *permutationOf(op.node(), std::ssize(*input))));
}

Step transpose(const Preparation& node) {
  const Ints strides = permuted(stridesOf(node.sizes(0)), *permutationOf(node.node(), node.rank()));
  return [strides](Execution& op) { copyStrided(op.input(0), 0, strides, op.outputShape(), op.output()); };
}

void inferConcat(Inference& op) {
  std::optional<Dims> shape;
  std::optional<Dims> elements = Dims();
  for (int input = 0; input < op.inputCount(); ++input) {
    const Dims* part = op.shape(input);
    if (!part) return;
    const std::int64_t axis = normalizeAxis(op.integer("axis"), std::ssize(*part));
    if (shape && shape->size() != part->size())
      fail("cannot join {} and {}", formatDims(*shape), formatDims(*part));
    for (std::int64_t index = 0; shape && index < std::ssize(*part); ++index) {
      Dim& size = (*shape)[index];
      size = index == axis ? size + (*part)[index] : unify(size, (*part)[index], "the sizes beside the axis");
    }
    if (!shape) shape = *part;
    const std::optional<Dims> more = elements && axis == 0 ? op.elements(input) : std::nullopt;
    if (more) {
      elements->insert(elements->end(), more->begin(), more->end());
    } else {
      elements.reset();
    }
  }
  op.setShape(0, std::move(*shape));
  if (elements) op.setElements(std::move(*elements));
}

Step concat(const Preparation& node) {
  const std::int64_t axis = node.axis(node.rank());
  return [=](Execution& op) {
    const Tensor& y = op.output();
    const AxisSplit whole = splitAt(y.shape(), axis);
    std::int64_t offset = 0;
    for (int input = 0; input < op.inputCount() && y.count() > 0; ++input) {
      const std::int64_t block = op.input(input).shape()[axis] * whole.inner;
      for (std::int64_t outer = 0; outer < whole.outer; ++outer) {
        copyElements(op.input(input), outer * block, y, outer * whole.size * whole.inner + offset, block);
      }
      offset += block;
    }
  };
}

void inferSplit(Inference& op) {
  const Dims* input = op.shape(0);
  if (!input) return;
  const std::int64_t axis = op.axis(std::ssize(*input));
  const Dim& total = (*input)[axis];
  Dims sizes = op.elements(kSplitSizes).value_or(Dims(op.outputCount()));
  if (sizes.empty()) {
    const Dim each = op.opset() >= 18 ? ceilDiv(total, op.outputCount()) : floorDiv(total, op.outputCount());
    sizes.assign(op.outputCount(), each);
    if (op.opset() >= 18) sizes.back() = total - each * (op.outputCount() - 1);
  }
  if (std::ssize(sizes) != op.outputCount())
    fail("has {} sizes for {} outputs", sizes.size(), op.outputCount());
  unify(std::accumulate(sizes.begin(), sizes.end(), Dim(0)), total, "the parts' sum and the input's size");
  for (int output = 0; output < op.outputCount(); ++output) {
    Dims shape = *input;
    shape[axis] = sizes[output];
    op.setShape(output, std::move(shape));
  }
}

Step split(const Preparation& node) {
  const std::int64_t axis = node.axis(node.rank());
  const Ints strides = stridesOf(node.sizes(0));
  return [=](Execution& op) {
    const Tensor& x = op.input(0);
    std::int64_t start = 0;
    for (int output = 0; output < op.outputCount(); ++output) {
      const Tensor& part = op.output(output);
      copyStrided(x, start * strides[axis], strides, part.shape(), part);
      start += part.shape()[axis];
    }
  };
}

void inferExpand(Inference& op) {
  const std::optional<Dims> target = op.elements(1);
  if (op.shape(0) && target) op.setShape(0, broadcastShapes(*op.shape(0), *target));
}

void expand(Execution& op) {
  const Tensor& y = op.output();
  copyStrided(op.input(0), 0, broadcastStrides(op.input(0).shape(), y.shape()), y.shape(), y);
}

void inferTile(Inference& op) {
  if (!op.shape(0)) return;
  Dims shape = *op.shape(0);
  const Dims repeats = op.elements(1).value_or(Dims(shape.size()));
  if (repeats.size() != shape.size()) fail("has {} repeats for {} dimensions", repeats.size(), shape.size());
  std::ranges::transform(shape, repeats, shape.begin(), std::multiplies<>());
  op.setShape(0, std::move(shape));
}

void tile(Execution& op) {
  const Tensor& x = op.input(0);
  const Tensor& y = op.output();
  const Ints inputStrides = stridesOf(x.shape());
  // Each axis becomes two: the repetition, which does not move, and the position within the input.
  Shape shape;
  Ints strides;
  for (std::int64_t axis = 0; axis < x.rank() && y.count() > 0; ++axis) {
    shape.insert(shape.end(), {y.shape()[axis] / x.shape()[axis], x.shape()[axis]});
    strides.insert(strides.end(), {0, inputStrides[axis]});
  }
  if (y.count() > 0) copyStrided(x, 0, strides, shape, y);
}

}  // namespace

std::optional<Ints> permutationOf(const Node& transpose, std::optional<std::int64_t> rank) {
  if (const auto* given = transpose.attribute<Ints>("perm")) {
    if (rank && *rank != std::ssize(*given))
      fail("perm has {} entries for {} dimensions", given->size(), *rank);
    if (normalizeAxes(*given, std::ssize(*given)) != *given) fail("perm has a negative entry");
    return *given;
  }
  if (!rank) return std::nullopt;
  Ints reversed(*rank);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  return reversed;
}

void addMovement(OperatorRegistry& ops) {
  const Family family{ops, {.bases = {&kDataMovement}, .inputs = "x"}};
  family.add("Transpose", {1, 13, 21, 23, 24, 25},
             {.attributes = "perm: ints?",
              .shapeRule = inferTranspose,
              .kernel = transpose,
              .gradient = {gradients::transpose}});
  family.add("Concat", {4, 11, 13},
             {.bases = {&kDataMovement, &kAssociative},
              .inputs = "parts...",
              .attributes = "axis: int",
              .shapeRule = inferConcat,
              .kernel = concat,
              .gradient = {gradients::concat, GradientRule::kAllInputs}});
  family.add("Split", {2, 11, 13, 18},
             {.inputs = "x sizes?",
              .attributes = "axis = 0, split: ints? before 13, num_outputs: int? since 18",
              .shapeRule = inferSplit,
              .kernel = split,
              .gradient = {.apply = gradients::split, .coversAllOutputs = true},
              .upgrade = upgrades::split});
  family.add(
      "Expand", {8, 13},
      {.inputs = "x shape", .shapeRule = inferExpand, .kernel = expand, .gradient = {gradients::unchanged}});
  family.add("Tile", {6, 13},
             {.inputs = "x repeats",
              .shapeRule = inferTile,
              .kernel = tile,
              .gradient = {gradients::followElements}});
}

}  // namespace gw
