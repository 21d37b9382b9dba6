#include <cmath>
#include <concepts>
#include <limits>
#include <numbers>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/vectorized.h"
#include "core/ops/upgrades/steps.h"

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

Step formulaStep(Formula formula, double first = 0, double second = 0) {
  return unaryKernel([=]<std::floating_point T>(T x) { return static_cast<T>(formula(x, first, second)); });
}

/// The formula is given the operator's attributes in the order of their definition.
Kernel formulaKernel(Formula formula) {
  return [=](const Preparation& node) {
    const std::vector<AttributeSpec>& specs = node.boundOperator().definition->attributes.entries();
    const auto parameter = [&](std::size_t index) {
      return index < specs.size() ? node.real(specs[index].name) : 0;
    };
    return formulaStep(formula, parameter(0), parameter(1));
  };
}

Step gelu(const Preparation& node) {
  const Formula exact = [](double x, double, double) { return x / 2 * std::erfc(-x / std::numbers::sqrt2); };
  const Formula byTanh = [](double x, double, double) {
    return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
  };
  if (node.text("approximate") == "tanh") return formulaStep(byTanh);
  return vectorized(kernels::Unary::Gelu, formulaStep(exact)).prepare(node);
}

Step clip(const Preparation& node) {
  const auto stated = [&](const char* name) {
    const auto* given = node.opset() < 11 ? node.node().attribute<float>(name) : nullptr;
    return given ? Tensor::scalar(*given) : Tensor();
  };
  const std::array bounds{stated("min"), stated("max")};
  const bool readsInputs = node.opset() >= 11;
  return [=](Execution& op) {
    visitComputeType(op.type(0), [&]<class T>(T) {
      const auto bound = [&](int input, T fallback) {
        const Tensor& given = readsInputs && op.has(input) ? op.input(input) : bounds.at(input - 1);
        return isPresent(given) ? toVector<T>(given.reshaped({1}))[0] : fallback;
      };
      const T low = bound(1, std::numeric_limits<T>::lowest());
      const T high = bound(2, std::numeric_limits<T>::max());
      mapUnary(op.input(0), op.output(),
               [=](std::same_as<T> auto x) { return kSmaller(kLarger(x, low), high); });
    });
  };
}

}  // namespace

void addActivations(OperatorRegistry& ops) {
  const Family family{ops,
                      {.bases = {&kActivation},
                       .inputs = "x",
                       .shapeRule = sameShapeAsInput,
                       .inPlaceInputs = 1,
                       .gradient = {gradients::slopeAtInput}}};
  const GradientRule atResult{gradients::slopeAtResult};
  family.add(
      "Relu", {6, 13, 14},
      {.bases = {&kActivation, &kIdempotent},
       .kernel = vectorized(kernels::Unary::Relu, unaryKernel([]<class T>(T x) { return kLarger(x, T(0)); })),
       .gradient = atResult});
  family.add("Clip", {6, 11, 12, 13},
             {.inputs = "x min? max?",
              .attributes = "min = -3.4028235e38 before 11, max = 3.4028235e38 before 11",
              .kernel = clip,
              .gradient = {gradients::clip, 3},
              .upgrade = upgrades::clip});
  family.add("Gelu", {20}, {.attributes = "approximate = 'none'", .kernel = gelu});
  family.add("Sigmoid", {6, 13},
             {.kernel = vectorized(kernels::Unary::Sigmoid,
                                   formulaStep([](double x, double, double) { return sigmoid(x); })),
              .gradient = atResult});
  family.add("Tanh", {6, 13},
             {.kernel = vectorized(kernels::Unary::Tanh,
                                   formulaStep([](double x, double, double) { return std::tanh(x); })),
              .gradient = atResult});
  family.add(
      "PRelu", {7, 9, 16},
      {.inputs = "x slope",
       .shapeRule = broadcastOfInputs,
       .kernel = binaryKernel([](std::floating_point auto x, auto slope) { return x < 0 ? slope * x : x; }),
       .gradient = {gradients::parametricRelu, 2}});

  const auto add = [&](std::string_view name, std::vector<int> versions, const char* attributes,
                       Formula formula, GradientRule gradient = {}) {
    family.add(name, std::move(versions),
               {.attributes = attributes, .kernel = formulaKernel(formula), .gradient = gradient});
  };
  add("Softplus", {1, 22}, "", [](double x, double, double) { return softplus(x); });
  add("Softsign", {1, 22}, "", [](double x, double, double) { return x / (1 + std::abs(x)); });
  add("Mish", {18, 22}, "", [](double x, double, double) { return x * std::tanh(softplus(x)); });
  add("HardSwish", {14, 22}, "",
      [](double x, double, double) { return x * std::clamp(x / 6 + 0.5, 0.0, 1.0); });
  add("Swish", {24}, "alpha = 1.0", [](double x, double alpha, double) { return x * sigmoid(alpha * x); });
  add("LeakyRelu", {6, 16}, "alpha = 0.01",
      [](double x, double alpha, double) { return x < 0 ? alpha * x : x; });
  add("Elu", {6, 22}, "alpha = 1.0",
      [](double x, double alpha, double) { return x < 0 ? alpha * std::expm1(x) : x; });
  add("Celu", {12}, "alpha = 1.0",
      [](double x, double alpha, double) { return x < 0 ? alpha * std::expm1(x / alpha) : x; });
  add("Selu", {6, 22}, "alpha = 1.6732632, gamma = 1.050701",
      [](double x, double alpha, double gamma) { return gamma * (x > 0 ? x : alpha * std::expm1(x)); });
  add(
      "HardSigmoid", {6, 22}, "alpha = 0.2, beta = 0.5",
      [](double x, double alpha, double beta) { return std::clamp(alpha * x + beta, 0.0, 1.0); }, atResult);
  add("ThresholdedRelu", {10, 22}, "alpha = 1.0",
      [](double x, double alpha, double) { return x > alpha ? x : 0; });
  Family{ops, {.bases = {&kActivation}, .inputs = "x", .shapeRule = sameShapeAsInput}}.add(
      "Shrink", {9},
      {.attributes = "lambd = 0.5, bias = 0.0",
       .kernel = formulaKernel([](double x, double lambda, double bias) {
         return x < -lambda ? x + bias : (x > lambda ? x - bias : 0);
       }),
       .gradient = {gradients::shrink}});
}

}  // namespace gw
