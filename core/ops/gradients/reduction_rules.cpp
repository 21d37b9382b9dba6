#include "core/ops/gradients/rules.h"
#include "core/ops/parameters.h"

namespace gw {
namespace {

/// A reduction's result and its gradient, with the reduced axes kept so that they broadcast against the
/// input.
struct Reduced {
  Shape shape;
  ValueId y;
  ValueId dy;
};

Reduced reducedOf(const Backward& b) {
  Shape shape = b.wantedShape();
  if (b.node().opType.starts_with("Global")) {
    std::fill(shape.begin() + 2, shape.end(), 1);
  } else {
    const std::optional<Ints> axes = reducedAxes(b.call, std::ssize(shape));
    if (!axes) failUnsupported("its axes are known only when the model runs");
    for (const std::int64_t axis : *axes) shape[axis] = 1;
  }
  return {shape, b.tape.reshape(b.y(), shape), b.tape.reshape(b.dy(), shape)};
}

}  // namespace

ValueId gradients::reduceSum(const Backward& b) {
  return b.tape.expand(reducedOf(b).dy, b.wantedShape());
}

ValueId gradients::reduceMean(const Backward& b) {
  const Reduced r = reducedOf(b);
  const double share =
      static_cast<double>(elementCount(r.shape)) / static_cast<double>(elementCount(b.wantedShape()));
  return b.tape.expand(b.tape.times(r.dy, share), b.wantedShape());
}

/// Elements that tie share the gradient.
ValueId gradients::reduceExtreme(const Backward& b) {
  const Reduced r = reducedOf(b);
  const ValueId winners = b.tape.onlyWhere(b("Equal", {b.x(), r.y}), b.tape.real(1));
  return b("Mul", {winners, b("Div", {r.dy, b.tape.sumTo(winners, r.shape)})});
}

ValueId gradients::reduceL1(const Backward& b) {
  return b("Mul", {b("Sign", {b.x()}), reducedOf(b).dy});
}

/// Zero at the origin, as in PyTorch.
ValueId gradients::reduceL2(const Backward& b) {
  const Reduced r = reducedOf(b);
  return b("Mul", {b.x(), b.tape.onlyWhere(b("Greater", {r.y, b.tape.real(0)}), b("Div", {r.dy, r.y}))});
}

ValueId gradients::reduceSumSquare(const Backward& b) {
  return b("Mul", {b.x(), b.tape.times(reducedOf(b).dy, 2)});
}

ValueId gradients::reduceLogSumExp(const Backward& b) {
  const Reduced r = reducedOf(b);
  return b("Mul", {b("Exp", {b("Sub", {b.x(), r.y})}), r.dy});
}

}  // namespace gw
