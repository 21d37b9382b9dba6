#include <cmath>
#include <concepts>

#include "core/ops/families/element_rule.h"
#include "core/ops/families/families.h"
#include "core/ops/families/vectorized.h"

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
Kernel realFunction(double (*function)(double)) {
  return unaryKernel([function]<std::floating_point T>(T x) { return static_cast<T>(function(x)); });
}

}  // namespace

void addMath(OperatorRegistry& ops) {
  ops.add({"Neg",
           {6, 13},
           {&kArithmetic, &kSelfInverse},
           1,
           broadcastFollowing([](const Dims& x) { return x[0] * -1; }),
           unaryKernel([](auto x) { return negated(x); })});
  ops.add({"Abs",
           {6, 13},
           {&kArithmetic, &kIdempotent},
           1,
           broadcastFollowing([](const Dims& x) { return maxOf(x[0], x[0] * -1); }),
           unaryKernel([](auto x) { return magnitude(x); })});
  ops.add({"Sign", {9, 13}, {&kArithmetic, &kIdempotent}, 1, sameShapeAsInput, unaryKernel([](auto x) {
             return sign(x);
           })});

  ops.add({"Sqrt",
           {6, 13},
           {&kArithmetic},
           1,
           sameShapeAsInput,
           vectorized(kernels::Unary::Sqrt, realFunction(std::sqrt))});
  ops.add({"Exp",
           {6, 13},
           {&kArithmetic},
           1,
           sameShapeAsInput,
           vectorized(kernels::Unary::Exp, realFunction(std::exp))});
  ops.add({"Erf",
           {9, 13},
           {&kArithmetic},
           1,
           sameShapeAsInput,
           vectorized(kernels::Unary::Erf, realFunction(std::erf))});

  const auto addReal = [&](std::string_view name, std::vector<int> versions, double (*function)(double),
                           const OperatorClass* interface = nullptr) {
    ops.add(
        {name, std::move(versions), {&kArithmetic, interface}, 1, sameShapeAsInput, realFunction(function)});
  };
  addReal("Reciprocal", {6, 13}, [](double x) { return 1 / x; });
  addReal("Floor", {6, 13}, std::floor, &kIdempotent);
  addReal("Ceil", {6, 13}, std::ceil, &kIdempotent);
  addReal("Round", {11, 22}, std::nearbyint, &kIdempotent);
  addReal("Log", {6, 13}, std::log);
  addReal("Sin", {7, 22}, std::sin);
  addReal("Cos", {7, 22}, std::cos);
  addReal("Tan", {7, 22}, std::tan);
  addReal("Asin", {7, 22}, std::asin);
  addReal("Acos", {7, 22}, std::acos);
  addReal("Atan", {7, 22}, std::atan);
  addReal("Sinh", {9, 22}, std::sinh);
  addReal("Cosh", {9, 22}, std::cosh);
  addReal("Asinh", {9, 22}, std::asinh);
  addReal("Acosh", {9, 22}, std::acosh);
  addReal("Atanh", {9, 22}, std::atanh);
  ops.allowInPlace(1, {"Abs", "Ceil", "Cos", "Erf", "Exp", "Floor", "Log", "Neg", "Reciprocal", "Round",
                       "Sign", "Sin", "Sqrt"});
}

}  // namespace gw
