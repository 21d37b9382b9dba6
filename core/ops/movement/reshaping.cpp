#include <algorithm>

#include "core/ops/execution.h"
#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/parameters.h"
#include "core/ops/size_demands.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

using namespace classes;

void setShapeKeepingElements(Inference& op, Dims shape) {
  op.setShape(0, std::move(shape));
  if (std::optional<Dims> elements = op.elements(0)) op.setElements(std::move(*elements));
}

/// The size that makes the counts match. Equal sizes cancel first, which keeps the expression short.
Dim remainingSize(Dims input, const Dims& others) {
  Dim divisor = 1;
  for (const Dim& size : others) {
    const auto same = std::ranges::find_if(input, [&](const Dim& own) { return own.equals(size); });
    if (same != input.end() && !size.is(0)) {
      input.erase(same);
    } else {
      divisor = divisor * size;
    }
  }
  return floorDiv(product(input), divisor);
}

/// A computed 0 copies the input's size too. That mostly makes the node fail, but a -1 makes up for any size.
/// Only the first axis is taken to be empty at times: doubting the others would cost transformers their
/// rewrites.
bool mayCopyAnother(const Dim& size, const Dims& input, std::size_t axis, const Dims& target) {
  if (size.isAtLeast(1) || std::ranges::count(target, Dim(-1)) == 0) return false;
  const Dim own = size.asDeclared();
  const Dim other = input[axis].asDeclared();
  return std::ranges::any_of(input.front().asDeclared().names(), [&](const std::string& name) {
    return own.with({{name, 0}}).is(0) && !other.with({{name, 0}}).is(0);
  });
}

void inferReshape(Inference& op) {
  const std::optional<Dims> target = op.elements(1);
  if (!target) return;
  const Dims* input = op.shape(0);
  Dims shape = *target;
  std::optional<std::ptrdiff_t> inferredAxis;
  for (std::ptrdiff_t axis = 0; axis < std::ssize(shape); ++axis) {
    Dim& size = shape[axis];
    if (size.is(-1)) {
      if (inferredAxis) fail("the target shape has more than one -1");
      inferredAxis = axis;
    } else if (size.is(0) && !op.flag("allowzero")) {
      if (input && axis >= std::ssize(*input))
        fail("the target shape copies dimension {}, which the input lacks", axis);
      size = input ? (*input)[axis] : Dim();
    } else if ((!size.number() && !size.isAtLeast(0)) ||
               (!op.flag("allowzero") && input && axis < std::ssize(*input) &&
                mayCopyAnother(size, *input, axis, *target))) {
      size = {};  // It might be -1, or 0.
    }
  }
  if (inferredAxis) {
    Dims others = shape;
    others.erase(others.begin() + *inferredAxis);
    shape[*inferredAxis] = input ? remainingSize(*input, others) : Dim();
  }
  if (input && product(*input).differsFrom(product(shape))) {
    fail("{} cannot be reshaped to {}", formatDims(*input), formatDims(*target));
  }
  if (input) SizeDemands::note(SizeDemands::Kind::Equal, product(*input), product(shape));
  setShapeKeepingElements(op, std::move(shape));
}

void inferFlatten(Inference& op) {
  const Dims* input = op.shape(0);
  if (!input) return op.setShape(0, Dims(2));
  const std::int64_t rank = std::ssize(*input);
  const auto middle = input->begin() + (op.integer("axis") == rank ? rank : op.axis(rank));
  setShapeKeepingElements(op, {product(input->begin(), middle), product(middle, input->end())});
}

void inferSqueeze(Inference& op) {
  const Dims* input = op.shape(0);
  const std::optional<Ints> given = op.integers(kSqueezeAxes);
  if (!input || !given) return;
  if (given->empty() && op.isGiven(kSqueezeAxes) &&
      !std::ranges::all_of(*input, [](const Dim& size) { return size.differsFrom(1); })) {
    failUnsupported("an empty list of axes means none to ONNX and all to ONNX Runtime");
  }
  const Ints axes = normalizeAxes(*given, std::ssize(*input));
  Dims shape;
  for (std::int64_t axis = 0; axis < std::ssize(*input); ++axis) {
    const Dim& size = (*input)[axis];
    if (axes.empty() && !size.is(1) && !size.differsFrom(1)) return;
    const bool squeezed = axes.empty() ? size.is(1) : std::ranges::count(axes, axis) > 0;
    if (squeezed && size.differsFrom(1)) fail("dimension {} has the size {}, not 1", axis, size.toString());
    if (squeezed) SizeDemands::note(SizeDemands::Kind::Equal, size, 1);
    if (!squeezed) shape.push_back(size);
  }
  setShapeKeepingElements(op, std::move(shape));
}

void inferUnsqueeze(Inference& op) {
  const std::optional<Ints> given = op.integers(kSqueezeAxes);
  if (!op.shape(0) || !given) return;
  Dims shape = *op.shape(0);
  Ints axes = normalizeAxes(*given, std::ssize(shape) + std::ssize(*given));
  std::ranges::sort(axes);
  for (const std::int64_t axis : axes) shape.insert(shape.begin() + axis, 1);
  setShapeKeepingElements(op, std::move(shape));
}

}  // namespace

void addReshaping(OperatorRegistry& ops) {
  const Family family{
      ops, {.bases = {&kReshaping}, .inputs = "x", .kernel = viewOfInput, .gradient = {[](const Backward& b) {
                                                                            return b.tape.reshape(
                                                                                b.dy(), b.wantedShape());
                                                                          }}}};
  family.add("Identity", {1, 13, 14, 16, 19, 21, 23, 24, 25},
             {.shapeRule = [](Inference& op) { op.set(0, op.facts(0)); }});
  family.add("Reshape", {5, 13, 14, 19, 21, 23, 24, 25},
             {.inputs = "x shape", .attributes = "allowzero = 0 since 14", .shapeRule = inferReshape});
  family.add("Flatten", {1, 9, 11, 13, 21, 23, 24, 25},
             {.attributes = "axis = 1", .shapeRule = inferFlatten});
  family.add("Squeeze", {1, 11, 13, 21, 23, 24, 25},
             {.inputs = "x axes?",
              .attributes = "axes: ints? before 13",
              .shapeRule = inferSqueeze,
              .upgrade = upgrades::squeeze});
  family.add("Unsqueeze", {1, 11, 13, 21, 23, 24, 25},
             {.inputs = "x axes?",
              .attributes = "axes: ints before 13",
              .shapeRule = inferUnsqueeze,
              .upgrade = upgrades::squeeze});
}

}  // namespace gw
