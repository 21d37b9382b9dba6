#include "core/base/random.h"

#include "core/ops/families/compose.h"
#include "core/ops/families/families.h"
#include "core/ops/families/numeric.h"
#include "core/ops/inference.h"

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
  op.setType(0, static_cast<ElementType>(op.node().integer(
                    "dtype", static_cast<int>(op.has(0) ? op.type(0) : ElementType::Float32))));
  if (op.has(0)) return sameShapeAsInput(op);
  op.setShape(0, toDims(op.node().required<Ints>("shape")));
}

void drawUniform(Execution& op) {
  const double low = op.node().real("low", 0);
  const double high = op.node().real("high", 1);
  Compose(op).finish(0, drawn(op, [=](Random& random) { return random.uniform(low, high); }));
}

void drawNormal(Execution& op) {
  const double mean = op.node().real("mean", 0);
  const double scale = op.node().real("scale", 1);
  Compose(op).finish(0, drawn(op, [=](Random& random) { return mean + scale * random.normal(); }));
}

void drawBernoulli(Execution& op) {
  const Compose compose(op);
  compose.finish(0, compose("Less", {drawn(op, [](Random& random) { return random.uniform(); }),
                                     convert(op.input(0), ElementType::Float64)}));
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
  ops.add({"RandomUniform", {1, 22}, {&kGenerator, &kRandom}, 0, inferDraw, drawUniform});
  ops.add({"RandomUniformLike", {1, 22}, {&kGenerator, &kRandom}, 1, inferDraw, drawUniform});
  ops.add({"RandomNormal", {1, 22}, {&kGenerator, &kRandom}, 0, inferDraw, drawNormal});
  ops.add({"RandomNormalLike", {1, 22}, {&kGenerator, &kRandom}, 1, inferDraw, drawNormal});
  ops.add({"Bernoulli", {15, 22}, {&kGenerator, &kRandom}, 1, inferDraw, drawBernoulli});
  ops.add({"Dropout", {7, 10, 12, 13, 22}, {&kElementwise, &kRandom}, 1, inferDropout, dropout});
  ops.allowInPlace(1, {"Dropout"});
}

}  // namespace gw
