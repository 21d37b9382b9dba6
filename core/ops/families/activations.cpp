#include <cmath>
#include <concepts>
#include <limits>
#include <numbers>

#include "core/ops/families/families.h"
#include "core/ops/families/vectorized.h"
#include "core/ops/inference.h"

namespace gw {
namespace {

using namespace classes;

double sigmoid(double x) {
  return 1 / (1 + std::exp(-x));
}

double softplus(double x) {
  return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
}

/// An activation's formula, given the node's two float attributes.
using Formula = double (*)(double x, double first, double second);

struct Parameter {
  const char* name = "";
  float fallback = 0;
};

Kernel formulaKernel(Formula formula, Parameter first = {}, Parameter second = {}) {
  return [=](Execution& op) {
    const double a = op.node().real(first.name, first.fallback);
    const double b = op.node().real(second.name, second.fallback);
    mapUnary(op.input(0), op.output(),
             [=]<std::floating_point T>(T x) { return static_cast<T>(formula(x, a, b)); });
  };
}

void gelu(Execution& op) {
  const Formula exact = [](double x, double, double) { return x / 2 * std::erfc(-x / std::numbers::sqrt2); };
  const Formula byTanh = [](double x, double, double) {
    return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
  };
  if (op.node().text("approximate", "none") == "tanh") return formulaKernel(byTanh)(op);
  vectorized(kernels::Unary::Gelu, formulaKernel(exact))(op);
}

void clip(Execution& op) {
  visitComputeType(op.type(0), [&]<class T>(T) {
    const auto bound = [&](const char* attribute, int input, T fallback) {
      if (op.opset() >= 11) return op.has(input) ? toVector<T>(op.input(input).reshaped({1}))[0] : fallback;
      const auto* given = op.node().attribute<float>(attribute);
      return given ? toVector<T>(Tensor::scalar(*given))[0] : fallback;
    };
    const T low = bound("min", 1, std::numeric_limits<T>::lowest());
    const T high = bound("max", 2, std::numeric_limits<T>::max());
    mapUnary(op.input(0), op.output(),
             [=](std::same_as<T> auto x) { return kSmaller(kLarger(x, low), high); });
  });
}

}  // namespace

void addActivations(OperatorRegistry& ops) {
  const auto add = [&](std::string_view name, std::vector<int> versions, Kernel kernel) {
    ops.add({name, std::move(versions), {&kActivation}, 1, sameShapeAsInput, std::move(kernel)});
  };
  ops.add({"Relu",
           {6, 13, 14},
           {&kActivation, &kIdempotent},
           1,
           sameShapeAsInput,
           vectorized(kernels::Unary::Relu, unaryKernel([]<class T>(T x) { return kLarger(x, T(0)); }))});
  add("Clip", {6, 11, 12, 13}, clip);
  add("Gelu", {20}, gelu);
  add("Sigmoid", {6, 13}, vectorized(kernels::Unary::Sigmoid, formulaKernel([](double x, double, double) {
                                       return sigmoid(x);
                                     })));
  add("Tanh", {6, 13},
      vectorized(kernels::Unary::Tanh, formulaKernel([](double x, double, double) { return std::tanh(x); })));
  add("Softplus", {1, 22}, formulaKernel([](double x, double, double) { return softplus(x); }));
  add("Softsign", {1, 22}, formulaKernel([](double x, double, double) { return x / (1 + std::abs(x)); }));
  add("Mish", {18, 22}, formulaKernel([](double x, double, double) { return x * std::tanh(softplus(x)); }));
  add("HardSwish", {14, 22},
      formulaKernel([](double x, double, double) { return x * std::clamp(x / 6 + 0.5, 0.0, 1.0); }));
  add("Swish", {24},
      formulaKernel([](double x, double alpha, double) { return x * sigmoid(alpha * x); }, {"alpha", 1}));
  add("LeakyRelu", {6, 16},
      formulaKernel([](double x, double alpha, double) { return x < 0 ? alpha * x : x; }, {"alpha", 0.01F}));
  add("ThresholdedRelu", {10, 22},
      formulaKernel([](double x, double alpha, double) { return x > alpha ? x : 0; }, {"alpha", 1}));
  add("Elu", {6, 22},
      formulaKernel([](double x, double alpha, double) { return x < 0 ? alpha * std::expm1(x) : x; },
                    {"alpha", 1}));
  add("Celu", {12},
      formulaKernel([](double x, double alpha, double) { return x < 0 ? alpha * std::expm1(x / alpha) : x; },
                    {"alpha", 1}));
  add("Selu", {6, 22},
      formulaKernel(
          [](double x, double alpha, double gamma) { return gamma * (x > 0 ? x : alpha * std::expm1(x)); },
          {"alpha", 1.67326319F}, {"gamma", 1.05070102F}));
  add("HardSigmoid", {6, 22},
      formulaKernel(
          [](double x, double alpha, double beta) { return std::clamp(alpha * x + beta, 0.0, 1.0); },
          {"alpha", 0.2F}, {"beta", 0.5F}));
  add("Shrink", {9},
      formulaKernel([](double x, double lambda,
                       double bias) { return x < -lambda ? x + bias : (x > lambda ? x - bias : 0); },
                    {"lambd", 0.5F}, {"bias", 0}));
  ops.add({"PRelu",
           {7, 9, 16},
           {&kActivation},
           2,
           broadcastOfInputs,
           binaryKernel([](std::floating_point auto x, auto slope) { return x < 0 ? slope * x : x; })});
  ops.allowInPlace(1, {"Celu", "Clip", "Elu", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish",
                       "PRelu", "Relu", "Selu", "Sigmoid", "Softplus", "Softsign", "Swish", "Tanh"});
}

}  // namespace gw
