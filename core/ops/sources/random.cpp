#include "core/base/random.h"

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

using namespace classes;

template <class Draw>
Tensor drawn(Execution& op, const Draw& draw) {
  if (!op.runtime().random) fail("its result is random");
  Tensor values = Tensor::allocate(ElementType::Float64, op.outputShape());
  for (double& value : values.writable<double>()) value = draw(*op.runtime().random);
  return values;
}

void inferDraw(Inference& op) {
  op.setType(0, static_cast<ElementType>(op.valueOr(
                    "dtype", static_cast<std::int64_t>(op.has(0) ? op.type(0) : ElementType::Float32))));
  if (op.has(0)) return sameShapeAsInput(op);
  op.setShape(0, toDims(op.required<Ints>("shape")));
}

Step drawUniform(const Preparation& node) {
  const double low = node.real("low");
  const double high = node.real("high");
  return [=](Execution& op) {
    Compose(op).finish(0, drawn(op, [=](Random& random) { return random.uniform(low, high); }));
  };
}

Step drawNormal(const Preparation& node) {
  const double mean = node.real("mean");
  const double scale = node.real("scale");
  return [=](Execution& op) {
    Compose(op).finish(0, drawn(op, [=](Random& random) { return mean + scale * random.normal(); }));
  };
}

void drawBernoulli(Execution& op) {
  const Compose compose(op);
  compose.finish(0, compose("Less", {drawn(op, [](Random& random) { return random.uniform(); }),
                                     convert(op.input(0), ElementType::Float64)}));
}

void inferMultinomial(Inference& op) {
  op.shapeOfRank(0, 2, 2);
  op.set(0, {static_cast<ElementType>(op.integer("dtype")), Dims{op.size(0, 0), op.integer("sample_size")}});
}

/// Counts the classes whose cumulative probability lies below each draw.
void drawMultinomial(Execution& op) {
  const Compose compose(op);
  const auto withAxis = [&](const Tensor& x, std::int64_t axis) {
    return compose("Unsqueeze", {x, Tensor::list(Ints{axis})});
  };
  const Tensor sums = compose("CumSum", {compose("Softmax", {convert(op.input(0), ElementType::Float64)}),
                                         Tensor::scalar(std::int64_t{1})});
  const Tensor isBelow =
      compose("Less", {withAxis(compose.slice(sums, 1, 0, -1), 1),
                       withAxis(drawn(op, [](Random& random) { return random.uniform(); }), 2)});
  compose.finish(0, compose("ReduceSum", {convert(isBelow, ElementType::Int64), Tensor::list(Ints{2})}));
}

void inferDropout(Inference& op) {
  sameShapeAsInput(op);
  op.set(1, {op.opset() < 10 ? op.type(0) : ElementType::Bool, op.facts(0).shape});
}

void dropout(Execution& op) {
  const Compose compose(op);
  const bool isTraining = op.has(2) && toScalar(op.input(2)) != 0;
  const double ratio = op.has(1) ? toScalar(op.input(1)) : 0.5;
  if (!isTraining || ratio == 0) {
    viewOfInput(op);
    if (op.wants(1)) fillWith(convert(Tensor::scalar(true), op.outputType(1)), op.output(1));
    return;
  }
  const Tensor factors =
      drawn(op, [=](Random& random) { return random.chance(ratio) ? 0 : 1 / (1 - ratio); });
  compose.finish(0, compose("Mul", {op.input(0), convert(factors, op.type(0))}));
  compose.finish(1, factors);
}

}  // namespace

void addRandom(OperatorRegistry& ops) {
  const Family draws{
      ops, {.bases = {&kGenerator, &kRandom}, .attributes = "seed: float?", .shapeRule = inferDraw}};
  draws.add("RandomUniform", {1, 22},
            {.attributes = "shape: ints, dtype = 1, low = 0.0, high = 1.0", .kernel = drawUniform});
  draws.add("RandomNormal", {1, 22},
            {.attributes = "shape: ints, dtype = 1, mean = 0.0, scale = 1.0", .kernel = drawNormal});
  draws.add("Bernoulli", {15, 22}, {.inputs = "p", .attributes = "dtype: int?", .kernel = drawBernoulli});
  draws.add("Multinomial", {7, 22},
            {.inputs = "logits",
             .attributes = "dtype = 6, sample_size = 1",
             .shapeRule = inferMultinomial,
             .kernel = drawMultinomial});
  Family like = draws;
  like.shared.inputs = "like";
  like.shared.gradient = {gradients::zero};
  like.add("RandomUniformLike", {1, 22},
           {.attributes = "dtype: int?, low = 0.0, high = 1.0", .kernel = drawUniform});
  like.add("RandomNormalLike", {1, 22},
           {.attributes = "dtype: int?, mean = 0.0, scale = 1.0", .kernel = drawNormal});
  Family{ops}.add("Dropout", {7, 10, 12, 13, 22},
                  {.bases = {&kElementwise, &kRandom},
                   .inputs = "x ratio? training?",
                   .attributes = "ratio = 0.5 before 12, seed: int? since 12",
                   .shapeRule = inferDropout,
                   .flops = flops::none,
                   .kernel = dropout,
                   .inPlaceInputs = 1,
                   .upgrade = upgrades::dropout});
}

}  // namespace gw
