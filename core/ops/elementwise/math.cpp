#include <cmath>
#include <concepts>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/support/element_rule.h"
#include "core/ops/support/vectorized.h"
#include "core/ops/upgrades/steps.h"

namespace gw {
namespace {

using namespace classes;

template <class T>
T negated(T x) {
  if constexpr (std::is_floating_point_v<T>) return -x;  // Unlike 0 - x, this gives -0 for 0.
  return kMinus(T(0), x);
}

template <class T>
T magnitude(T x) {
  if constexpr (std::is_floating_point_v<T>) return std::abs(x);
  return x > 0 || std::is_unsigned_v<T> ? x : negated(x);
}

template <class T>
T sign(T x) {
  if (x > 0) return 1;
  return magnitude(x) > 0 || std::is_integral_v<T> ? (x == 0 ? T(0) : T(-1)) : x;
}

/// Computed in double, so that a float result is as close as float can be.
Step realFunction(double (*function)(double)) {
  return unaryKernel([function]<std::floating_point T>(T x) { return static_cast<T>(function(x)); });
}

}  // namespace

void addMath(OperatorRegistry& ops) {
  const Family math{
      ops, {.bases = {&kArithmetic}, .inputs = "a", .shapeRule = sameShapeAsInput, .inPlaceInputs = 1}};
  math.add("Neg", {6, 13},
           {.bases = {&kArithmetic, &kSelfInverse},
            .shapeRule = broadcastFollowing([](const Dims& x) { return x[0] * -1; }),
            .kernel = unaryKernel([](auto x) { return negated(x); }),
            .gradient = {[](const Backward& b) { return b("Neg", {b.dy()}); }}});
  math.add("Abs", {6, 13},
           {.bases = {&kArithmetic, &kIdempotent},
            .shapeRule = broadcastFollowing([](const Dims& x) { return maxOf(x[0], x[0] * -1); }),
            .kernel = unaryKernel([](auto x) { return magnitude(x); }),
            .gradient = {[](const Backward& b) { return b.times(b("Sign", {b.x()})); }}});
  const auto add = [&](std::string_view name, std::vector<int> versions, Kernel kernel,
                       gradients::Rule* gradient) {
    math.add(name, std::move(versions), {.kernel = std::move(kernel), .gradient = {gradient}});
  };
  add("Sqrt", {6, 13}, vectorized(kernels::Unary::Sqrt, realFunction(std::sqrt)),
      [](const Backward& b) { return b("Div", {b.dy(), b.tape.times(b.y(), 2)}); });
  add("Exp", {6, 13}, vectorized(kernels::Unary::Exp, realFunction(std::exp)),
      [](const Backward& b) { return b.times(b.y()); });
  math.add("Erf", {9, 13},
           {.kernel = vectorized(kernels::Unary::Erf, realFunction(std::erf)),
            .gradient = {gradients::slopeAtInput},
            .upgrade = upgrades::erf});
  add("Reciprocal", {6, 13}, realFunction([](double x) { return 1 / x; }),
      [](const Backward& b) { return b("Neg", {b.times(b("Mul", {b.y(), b.y()}))}); });
  add("Log", {6, 13}, realFunction(std::log), [](const Backward& b) { return b("Div", {b.dy(), b.x()}); });
  add("Sin", {7, 22}, realFunction(std::sin), [](const Backward& b) { return b.times(b("Cos", {b.x()})); });
  add("Cos", {7, 22}, realFunction(std::cos),
      [](const Backward& b) { return b("Neg", {b.times(b("Sin", {b.x()}))}); });
  add("Tan", {7, 22}, realFunction(std::tan), gradients::slopeAtInput);
  add("Asin", {7, 22}, realFunction(std::asin), gradients::slopeAtInput);
  add("Acos", {7, 22}, realFunction(std::acos), gradients::slopeAtInput);
  add("Atan", {7, 22}, realFunction(std::atan), gradients::slopeAtInput);
  add("Sinh", {9, 22}, realFunction(std::sinh), gradients::slopeAtInput);
  add("Cosh", {9, 22}, realFunction(std::cosh), gradients::slopeAtInput);
  add("Asinh", {9, 22}, realFunction(std::asinh), gradients::slopeAtInput);
  add("Acosh", {9, 22}, realFunction(std::acosh), gradients::slopeAtInput);
  add("Atanh", {9, 22}, realFunction(std::atanh), gradients::slopeAtInput);

  Family steps = math;
  steps.shared.bases = {&kArithmetic, &kIdempotent};
  steps.shared.gradient = {gradients::zero};
  steps.add("Sign", {9, 13}, {.kernel = unaryKernel([](auto x) { return sign(x); })});
  steps.add("Floor", {6, 13}, {.kernel = realFunction(std::floor)});
  steps.add("Ceil", {6, 13}, {.kernel = realFunction(std::ceil)});
  steps.add("Round", {11, 22}, {.kernel = realFunction(std::nearbyint)});
}

}  // namespace gw
