#include <cmath>
#include <numbers>

#include "core/kernels/kernels.h"
#include "core/ops/execution.h"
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
void applySlope(Execution& op, const Slope& slope) {
  std::ranges::transform(op.input(0).values<float>(), op.input(1).values<float>(),
                         op.output().writable<float>().begin(),
                         [&](float gradient, float at) { return gradient * static_cast<float>(slope(at)); });
}

template <class Slope>
Kernel slopeKernel(Slope slope) {
  return [slope](Execution& op) { applySlope(op, slope); };
}

template <class Slope>
Kernel slopeKernel(float defaultAlpha, Slope slope) {
  return [=](Execution& op) {
    applySlope(op, [&, alpha = op.node().real("alpha", defaultAlpha)](float at) { return slope(at, alpha); });
  };
}

float logistic(float x) {
  return 1 / (1 + std::exp(-x));
}

void reluGradient(Execution& op) {
  kernels::gwPassWherePositive(op.input(0).values<float>().data(), op.input(1).values<float>().data(),
                               op.output().writable<float>().data(), op.input(0).count());
}

void geluGradient(Execution& op) {
  constexpr float kDensity = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  if (op.node().text("approximate", "none") == "tanh") {
    return applySlope(op, [](float x) {
      const float gate = std::tanh(2 * kDensity * (x + 0.044715F * x * x * x));
      return (1 + gate) / 2 + x * (1 - gate * gate) * kDensity * (1 + 3 * 0.044715F * x * x);
    });
  }
  applySlope(op, [](float x) {
    return std::erfc(-x / std::numbers::sqrt2_v<float>) / 2 + x * kDensity * std::exp(-x * x / 2);
  });
}

void seluGradient(Execution& op) {
  applySlope(op, [alpha = op.node().real("alpha", 1.67326319F), gamma = op.node().real("gamma", 1.05070102F)](
                     float x) { return gamma * (x > 0 ? 1 : alpha * std::exp(x)); });
}

}  // namespace

void addActivationGradients(OperatorRegistry& ops) {
  const auto add = [&](std::string_view name, Kernel kernel) {
    ops.add({name,
             {kTrainingOpset},
             {&classes::kActivation},
             2,
             inferSlope,
             std::move(kernel),
             kTrainingDomain,
             2});
  };
  // These read the activation's output, which lets it work in place.
  add("ReluGrad", reluGradient);
  add("SigmoidGrad", slopeKernel([](float y) { return y * (1 - y); }));
  add("TanhGrad", slopeKernel([](float y) { return 1 - y * y; }));
  add("HardSigmoidGrad", slopeKernel(0.2F, [](float y, float alpha) { return y > 0 && y < 1 ? alpha : 0; }));

  add("GeluGrad", geluGradient);
  add("SeluGrad", seluGradient);
  add("SoftplusGrad", slopeKernel(logistic));
  add("SoftsignGrad", slopeKernel([](float x) { return 1 / ((1 + std::abs(x)) * (1 + std::abs(x))); }));
  add("HardSwishGrad", slopeKernel([](float x) { return x <= -3 ? 0 : (x >= 3 ? 1 : x / 3 + 0.5F); }));
  add("ErfGrad",
      slopeKernel([](float x) { return 2 * std::numbers::inv_sqrtpi_v<float> * std::exp(-x * x); }));
  add("LeakyReluGrad", slopeKernel(0.01F, [](float x, float alpha) { return x > 0 ? 1 : alpha; }));
  add("ThresholdedReluGrad", slopeKernel(1, [](float x, float alpha) { return x > alpha ? 1 : 0; }));
  add("EluGrad", slopeKernel(1, [](float x, float alpha) { return x > 0 ? 1 : alpha * std::exp(x); }));
  add("CeluGrad", slopeKernel(1, [](float x, float alpha) { return x > 0 ? 1 : std::exp(x / alpha); }));
  add("SwishGrad", slopeKernel(1, [](float x, float alpha) {
        const float gate = logistic(alpha * x);
        return gate * (1 + alpha * x * (1 - gate));
      }));
  add("MishGrad", slopeKernel([](float x) {
        const float gate = std::tanh(std::max(x, 0.0F) + std::log1p(std::exp(-std::abs(x))));
        return gate + x * (1 - gate * gate) * logistic(x);
      }));
}

}  // namespace gw
