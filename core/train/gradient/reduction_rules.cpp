#include "core/ops/parameters.h"
#include "core/train/gradient/gradient_rule.h"

namespace gw {
namespace {

/// A reduction's result and its gradient, with the reduced axes kept so that they broadcast against the
/// input.
struct Reduced {
  Shape shape;
  ValueId y;
  ValueId dy;
};

template <class Rule>
GradientRule reductionRule(Rule rule) {
  return {1, [rule](const Backward& b) {
            Shape shape = b.wantedShape();
            if (b.node().opType.starts_with("Global")) {
              std::fill(shape.begin() + 2, shape.end(), 1);
            } else {
              const std::optional<Ints> axes = reducedAxes(b.call, std::ssize(shape));
              if (!axes) failUnsupported("its axes are known only when the model runs");
              for (const std::int64_t axis : *axes) shape[axis] = 1;
            }
            return rule(b, Reduced{shape, b.tape.reshape(b.y(), shape), b.tape.reshape(b.dy(), shape)});
          }};
}

ValueId meanGradient(const Backward& b, const Reduced& r) {
  const double share =
      static_cast<double>(elementCount(r.shape)) / static_cast<double>(elementCount(b.wantedShape()));
  return b.tape.expand(b.tape.times(r.dy, share), b.wantedShape());
}

/// Elements that tie share the gradient.
ValueId extremeGradient(const Backward& b, const Reduced& r) {
  const ValueId winners = b.tape.onlyWhere(b("Equal", {b.x(), r.y}), b.tape.real(1));
  return b("Mul", {winners, b("Div", {r.dy, b.tape.sumTo(winners, r.shape)})});
}

/// Zero at the origin, as in PyTorch.
ValueId lengthGradient(const Backward& b, const Reduced& r) {
  return b("Mul", {b.x(), b.tape.onlyWhere(b("Greater", {r.y, b.tape.real(0)}), b("Div", {r.dy, r.y}))});
}

}  // namespace

void addReductionRules(GradientRules& rules) {
  rules["ReduceSum"] =
      reductionRule([](const Backward& b, const Reduced& r) { return b.tape.expand(r.dy, b.wantedShape()); });
  rules["ReduceMean"] = rules["GlobalAveragePool"] = reductionRule(meanGradient);
  rules["ReduceMax"] = rules["ReduceMin"] = rules["GlobalMaxPool"] = reductionRule(extremeGradient);
  rules["ReduceL1"] =
      reductionRule([](const Backward& b, const Reduced& r) { return b("Mul", {b("Sign", {b.x()}), r.dy}); });
  rules["ReduceL2"] = reductionRule(lengthGradient);
  rules["ReduceSumSquare"] = reductionRule(
      [](const Backward& b, const Reduced& r) { return b("Mul", {b.x(), b.tape.times(r.dy, 2)}); });
  rules["ReduceLogSumExp"] = reductionRule([](const Backward& b, const Reduced& r) {
    return b("Mul", {b("Exp", {b("Sub", {b.x(), r.y})}), r.dy});
  });
}

}  // namespace gw
