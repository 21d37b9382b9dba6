#include <numeric>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/parameters.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

using namespace classes;

void inferPad(Inference& op) {
  if (!op.shape(0)) return;
  Dims shape = *op.shape(0);
  const Dims pads = padsOf(op, std::ssize(shape));
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] = shape[axis] + pads[axis] + pads[axis + shape.size()];
  op.setShape(0, std::move(shape));
}

/// Which of `size` elements stands at `index`, which may lie outside them; -1 for the constant.
std::int64_t paddedSource(std::int64_t index, std::int64_t size, const std::string& mode) {
  if (index >= 0 && index < size) return index;
  if (mode == "constant") return -1;
  if (size <= 0) fail("an empty axis cannot be padded in mode '{}'", mode);
  if (mode == "edge" || size == 1) return std::clamp<std::int64_t>(index, 0, size - 1);
  if (mode == "wrap") return (index % size + size) % size;
  if (mode != "reflect") fail("'{}' is not a mode", mode);
  const std::int64_t turn = std::abs(index) % (2 * size - 2);
  return turn < size ? turn : 2 * size - 2 - turn;
}

Step pad(const Preparation& node) {
  const Shape x = node.sizes(0);
  const Shape& y = node.tabulatedShape();
  const Ints pads = *toNumbers(padsOf(node, node.rank()));
  const std::string mode = node.text("mode");
  std::vector<Ints> sources(x.size());
  for (std::size_t axis = 0; axis < x.size() && elementCount(y) > 0; ++axis) {
    // A negative amount crops, and the other side is padded from what remains.
    const std::int64_t cropped = -std::min<std::int64_t>(pads[axis], 0);
    const std::int64_t kept = x[axis] - cropped + std::min<std::int64_t>(pads[axis + x.size()], 0);
    for (std::int64_t index = 0; index < y[axis]; ++index) {
      const std::int64_t source = paddedSource(index - std::max<std::int64_t>(pads[axis], 0), kept, mode);
      sources[axis].push_back(source < 0 ? source : source + cropped);
    }
  }
  const auto* value = node.node().attribute<float>("value");
  const Tensor stated = value ? convert(Tensor::scalar(*value), node.type(0)) : zeros(node.type(0), {});
  return [=](Execution& op) {
    copyPicked(op.input(0), sources, op.has(2) && op.input(2).count() > 0 ? op.input(2) : stated,
               op.output());
  };
}

void inferBlockMove(Inference& op, bool toSpace) {
  const Dims* x = op.shapeOfRank(0, 4, 4);
  const Dim block = op.integer("blocksize");
  if (!block.isAtLeast(1)) fail("blocksize is {}", block.toString());
  if (!x) return;
  const Dims& s = *x;
  op.setShape(0, toSpace ? Dims{s[0], floorDiv(s[1], block * block), s[2] * block, s[3] * block}
                         : Dims{s[0], s[1] * block * block, floorDiv(s[2], block), floorDiv(s[3], block)});
}

/// Transposes the input as if it had that shape.
Step moveBlocks(const Shape& shape, const Ints& order) {
  return [=](Execution& op) { Compose(op).finish(0, transposed(op.input(0).reshaped(shape), order)); };
}

Step depthToSpace(const Preparation& node) {
  const Shape s = node.sizes(0);
  const std::int64_t block = node.integer("blocksize");
  const std::int64_t depth = node.outputShape()[1];
  return node.text("mode") == "DCR" ? moveBlocks({s[0], block, block, depth, s[2], s[3]}, {0, 3, 4, 1, 5, 2})
                                    : moveBlocks({s[0], depth, block, block, s[2], s[3]}, {0, 1, 4, 2, 5, 3});
}

Step spaceToDepth(const Preparation& node) {
  const Shape s = node.sizes(0);
  const std::int64_t block = node.integer("blocksize");
  return moveBlocks({s[0], s[1], s[2] / block, block, s[3] / block, block}, {0, 3, 5, 1, 2, 4});
}

/// True where `keeps(column - row)`, for the last two axes of a shape.
template <class Keeps>
Tensor diagonalMask(const Shape& shape, const Keeps& keeps) {
  Tensor mask = Tensor::allocate(ElementType::Bool, {shape.end() - 2, shape.end()});
  const std::span<bool> cells = mask.writable<bool>();
  for (std::int64_t index = 0; index < mask.count(); ++index)
    cells[index] = keeps(index % shape.back() - index / shape.back());
  return mask;
}

Step triangle(const Preparation& node) {
  const bool upper = node.flag("upper");
  return [=](Execution& op) {
    const std::int64_t k = op.has(1) ? toVector<std::int64_t>(op.input(1).reshaped({1}))[0] : 0;
    const Tensor mask = diagonalMask(op.input(0).shape(),
                                     [=](std::int64_t offset) { return upper ? offset >= k : offset <= k; });
    op.setOutput(0, Compose(op)("Where", {mask, op.input(0), zeros(op.type(0), {})}));
  };
}

void inferEye(Inference& op) {
  op.setType(0, static_cast<ElementType>(op.valueOr("dtype", static_cast<std::int64_t>(op.type(0)))));
  op.setShape(0, op.shapeOfRank(0, 2, 2));
}

Step eye(const Preparation& node) {
  return [k = node.integer("k")](Execution& op) {
    Compose(op).finish(0,
                       diagonalMask(op.input(0).shape(), [k](std::int64_t offset) { return offset == k; }));
  };
}

Step reverseSequence(const Preparation& node) {
  const bool timeFirst = node.integer("time_axis") == 0;
  return [=](Execution& op) {
    const Tensor& x = op.input(0);
    const auto [outer, size, inner] = splitAt(x.shape(), 1);
    const Ints lengths = toVector<std::int64_t>(op.input(1).reshaped({timeFirst ? size : outer}));
    const Tensor& y = op.output();
    for (std::int64_t cell = 0; cell < outer * size; ++cell) {
      const std::int64_t time = timeFirst ? cell / size : cell % size;
      const std::int64_t length = lengths[timeFirst ? cell % size : cell / size];
      if (length < 0 || length > (timeFirst ? outer : size)) fail("the length {} is out of range", length);
      const std::int64_t shift = time < length ? length - 1 - 2 * time : 0;
      copyElements(x, (cell + shift * (timeFirst ? size : 1)) * inner, y, cell * inner, inner);
    }
  };
}

}  // namespace

Dims padsOf(const Call& op, std::int64_t rank) {
  const std::optional<Dims> given = op.elements(kPads);
  std::optional<Ints> axes = op.has(3) ? op.integers(3) : Ints(rank);
  if (!given || !axes) return Dims(2 * rank);
  if (!op.has(3)) std::iota(axes->begin(), axes->end(), 0);
  axes = normalizeAxes(*axes, rank);
  if (given->size() != 2 * axes->size()) fail("has {} pads for {} axes", given->size(), axes->size());
  Dims pads(2 * rank, 0);
  for (std::size_t index = 0; index < axes->size(); ++index) {
    pads[(*axes)[index]] = (*given)[index];
    pads[(*axes)[index] + rank] = (*given)[index + axes->size()];
  }
  return pads;
}

void addRearranging(OperatorRegistry& ops) {
  const Family family{ops,
                      {.bases = {&kDataMovement},
                       .inputs = "x",
                       .shapeRule = [](Inference& op) { op.setShape(0, op.shapeOfRank(0, 2)); },
                       .gradient = {gradients::followElements}}};
  family.add("Pad", {2, 11, 13, 18, 19, 21, 23, 24, 25},
             {.inputs = "x pads? value? axes?",
              .attributes = "mode = 'constant', pads: ints before 11, value = 0.0 before 11",
              .shapeRule = inferPad,
              .kernel = pad,
              .upgrade = upgrades::pad});
  family.add("DepthToSpace", {1, 11, 13},
             {.attributes = "blocksize: int, mode = 'DCR' since 11",
              .shapeRule = [](Inference& op) { inferBlockMove(op, true); },
              .kernel = depthToSpace});
  family.add("SpaceToDepth", {1, 13},
             {.attributes = "blocksize: int",
              .shapeRule = [](Inference& op) { inferBlockMove(op, false); },
              .kernel = spaceToDepth});
  family.add("Trilu", {14}, {.inputs = "x k?", .attributes = "upper = 1", .kernel = triangle});
  family.add(
      "ReverseSequence", {10},
      {.inputs = "x lengths", .attributes = "batch_axis = 1, time_axis = 0", .kernel = reverseSequence});
  Family{ops, {.bases = {&kGenerator}, .inputs = "like"}}.add(
      "EyeLike", {9, 22}, {.attributes = "dtype: int?, k = 0", .shapeRule = inferEye, .kernel = eye});
}

}  // namespace gw
