#include <cmath>
#include <numbers>

#include "core/kernels/kernels.h"
#include "core/ops/execution.h"
#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/training_domain.h"

// Each takes the gradient of the activation's output and one tensor of the same shape, and has the
// activation's attributes.
namespace gw {
namespace {

void inferSlope(Inference& op) {
  sameShapeAsInput(op);
  if (op.shape(0) && op.shape(1)) unify(product(*op.shape(0)), product(*op.shape(1)), "the inputs' sizes");
}

template <class Slope>
Step slopeStep(Slope slope) {
  return [slope](Execution& op) {
    std::ranges::transform(
        op.input(0).values<float>(), op.input(1).values<float>(), op.output().writable<float>().begin(),
        [&](float gradient, float at) { return gradient * static_cast<float>(slope(at)); });
  };
}

template <class Slope>
Kernel withAlpha(Slope slope) {
  return [slope](const Preparation& node) {
    return slopeStep([slope, alpha = node.real("alpha")](float at) { return slope(at, alpha); });
  };
}

float logistic(float x) {
  return 1 / (1 + std::exp(-x));
}

Step passingBetween(float low, float high) {
  return [=](Execution& op) {
    kernels::gwPassWhereBetween(op.input(0).values<float>().data(), op.input(1).values<float>().data(), low,
                                high, op.output().writable<float>().data(), op.input(0).count());
  };
}

Step vectorSlopeStep(decltype(&kernels::gwMultiplyByErfSlope) multiply) {
  return [multiply](Execution& op) {
    multiply(op.input(0).values<float>().data(), op.input(1).values<float>().data(),
             op.output().writable<float>().data(), op.input(0).count());
  };
}

Step geluGradient(const Preparation& node) {
  constexpr float kDensity = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  if (node.text("approximate") == "tanh") {
    return slopeStep([](float x) {
      const float gate = std::tanh(2 * kDensity * (x + 0.044715F * x * x * x));
      return (1 + gate) / 2 + x * (1 - gate * gate) * kDensity * (1 + 3 * 0.044715F * x * x);
    });
  }
  return vectorSlopeStep(kernels::gwMultiplyByGeluSlope);
}

Step clipGradient(const Preparation& node) {
  return passingBetween(node.real("min"), node.real("max"));
}

/// Along the last axis.
void softmaxGradient(Execution& op) {
  const float* dy = op.input(0).values<float>().data();
  const float* y = op.input(1).values<float>().data();
  float* dx = op.output().writable<float>().data();
  const std::int64_t length = op.input(0).rank() > 0 ? op.input(0).shape().back() : 1;
  for (std::int64_t at = 0, count = op.input(0).count(); at < count; at += length) {
    kernels::gwScaleAndShift(dy + at, 1, -kernels::gwDot(dy + at, y + at, length), dx + at, length);
    kernels::gwMapBinary(kernels::Binary::Multiply, dx + at, 1, y + at, 1, dx + at, length);
  }
}

Step seluGradient(const Preparation& node) {
  return slopeStep([alpha = node.real("alpha"), gamma = node.real("gamma")](float x) {
    return gamma * (x > 0 ? 1 : alpha * std::exp(x));
  });
}

}  // namespace

void addActivationGradients(OperatorRegistry& ops) {
  const Family family{ops,
                      {.bases = {&classes::kActivation},
                       .inputs = "gradient at",
                       .shapeRule = inferSlope,
                       .inPlaceInputs = 2},
                      kTrainingDomain};
  const auto add = [&](std::string_view name, Kernel kernel) {
    const OperatorDefinition& activation = *ops.find("", name.substr(0, name.rfind("Grad")));
    family.add(name, {kTrainingOpset}, {.attributes = activation.attributes, .kernel = std::move(kernel)});
  };
  // These read the activation's output, which lets it work in place.
  add("ReluGrad", passingBetween(0, INFINITY));
  family.add("ClipGrad", {kTrainingOpset}, {.attributes = "min = 0.0, max = 6.0", .kernel = clipGradient});
  add("SigmoidGrad", slopeStep([](float y) { return y * (1 - y); }));
  add("TanhGrad", slopeStep([](float y) { return 1 - y * y; }));
  add("HardSigmoidGrad", withAlpha([](float y, float alpha) { return y > 0 && y < 1 ? alpha : 0; }));

  Family{ops, {.bases = {&classes::kNormalization}}, kTrainingDomain}.add(
      "SoftmaxGrad", {kTrainingOpset},
      {.inputs = "gradient y", .shapeRule = inferSlope, .kernel = softmaxGradient, .inPlaceInputs = 1});

  add("GeluGrad", geluGradient);
  add("SeluGrad", seluGradient);
  add("SoftplusGrad", slopeStep(logistic));
  add("SoftsignGrad", slopeStep([](float x) { return 1 / ((1 + std::abs(x)) * (1 + std::abs(x))); }));
  add("HardSwishGrad", slopeStep([](float x) { return x <= -3 ? 0 : (x >= 3 ? 1 : x / 3 + 0.5F); }));
  add("ErfGrad", vectorSlopeStep(kernels::gwMultiplyByErfSlope));
  add("TanGrad", slopeStep([](float x) { return 1 + std::tan(x) * std::tan(x); }));
  add("AsinGrad", slopeStep([](float x) { return 1 / std::sqrt(1 - x * x); }));
  add("AcosGrad", slopeStep([](float x) { return -1 / std::sqrt(1 - x * x); }));
  add("AtanGrad", slopeStep([](float x) { return 1 / (1 + x * x); }));
  add("SinhGrad", slopeStep([](float x) { return std::cosh(x); }));
  add("CoshGrad", slopeStep([](float x) { return std::sinh(x); }));
  add("AsinhGrad", slopeStep([](float x) { return 1 / std::hypot(x, 1.0F); }));
  add("AcoshGrad", slopeStep([](float x) { return 1 / std::sqrt(x * x - 1); }));
  add("AtanhGrad", slopeStep([](float x) { return 1 / (1 - x * x); }));
  add("LeakyReluGrad", withAlpha([](float x, float alpha) { return x > 0 ? 1 : alpha; }));
  add("ThresholdedReluGrad", withAlpha([](float x, float alpha) { return x > alpha ? 1 : 0; }));
  add("EluGrad", withAlpha([](float x, float alpha) { return x > 0 ? 1 : alpha * std::exp(x); }));
  add("CeluGrad", withAlpha([](float x, float alpha) { return x > 0 ? 1 : std::exp(x / alpha); }));
  add("SwishGrad", withAlpha([](float x, float alpha) {
        const float gate = logistic(alpha * x);
        return gate * (1 + alpha * x * (1 - gate));
      }));
  add("MishGrad", slopeStep([](float x) {
        const float gate = std::tanh(std::max(x, 0.0F) + std::log1p(std::exp(-std::abs(x))));
        return gate + x * (1 - gate * gate) * logistic(x);
      }));
}

}  // namespace gw
