// Experimental operators that ONNX withdrew, and that ONNX Runtime still runs for early converters.

#include "core/base/checked_math.h"
#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

Step scaleAndOffset(float scale, const Tensor& offset) {
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor x = compose.input(0);
    compose.finish(0, compose("Add", {compose("Mul", {x, scalarLike(x, scale)}), convert(offset, x.type())}));
  };
}

Step imageScaler(const Preparation& node) {
  return scaleAndOffset(node.real("scale"),
                        alongAxis(Tensor::list(node.valueOr("bias", std::vector{0.0F})), 1, 4));
}

/// Left, top, right and bottom.
Ints borderOf(const Attributes& node) {
  Ints border = node.list("border");
  if (border.size() != 4 || std::ranges::min(border) < 0) fail("border needs four sizes");
  return border;
}

void inferCrop(Inference& op) {
  op.shapeOfRank(0, 4, 4);
  const Ints border = borderOf(op);
  const Ints size = op.list("scale");
  const bool isSized = size.size() == 2;
  op.setShape(0, {op.size(0, 0), op.size(0, 1), isSized ? size[0] : op.size(0, 2) - border[1] - border[3],
                  isSized ? size[1] : op.size(0, 3) - border[0] - border[2]});
}

Step crop(const Preparation& node) {
  return [border = borderOf(node)](Execution& op) {
    const Compose compose(op);
    const Tensor rows = compose.slice(op.input(0), 2, border[1], checkedAdd(border[1], op.outputShape()[2]));
    compose.finish(0, compose.slice(rows, 3, border[0], checkedAdd(border[0], op.outputShape()[3])));
  };
}

}  // namespace

void addWithdrawn(OperatorRegistry& ops) {
  const Family family{ops,
                      {.bases = {&classes::kArithmetic},
                       .inputs = "x",
                       .shapeRule = sameShapeAsInput,
                       .flops = flops::perResult<2>,
                       .isRuntimeSpecific = true}};
  family.add("ImageScaler", {1, 10},
             {.attributes = "scale = 1.0, bias: floats?",
              .kernel = imageScaler,
              .upgrade = upgrades::scaleAndOffset});
  family.add("Affine", {1, 10},
             {.attributes = "alpha = 1.0, beta = 0.0",
              .kernel =
                  [](const Preparation& node) {
                    return scaleAndOffset(node.real("alpha"), Tensor::scalar(node.real("beta")));
                  },
              .gradient = {gradients::affine},
              .upgrade = upgrades::scaleAndOffset});
  family.add("Crop", {1, 10},
             {.bases = {&classes::kDataMovement},
              .attributes = "border scale: ints?",
              .shapeRule = inferCrop,
              .flops = flops::none,
              .kernel = crop,
              .upgrade = upgrades::crop});
}

}  // namespace gw
