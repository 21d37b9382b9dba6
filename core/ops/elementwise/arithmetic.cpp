#include <cmath>
#include <concepts>
#include <numeric>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/support/element_rule.h"
#include "core/ops/support/vectorized.h"

namespace gw {
namespace {

using namespace classes;

template <class T>
T divide(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (b == 0) fail("an integer is divided by zero");
    if (std::is_signed_v<T> && b == T(-1)) return kMinus(T(0), a);
  }
  return a / b;
}

/// With the dividend's sign, as C's, or with the divisor's, as Python's.
template <class T>
T remainderOf(T a, T b, bool signOfDividend) {
  if constexpr (std::is_floating_point_v<T>) {
    if (!signOfDividend) fail("floating-point operands need fmod = 1");
    return std::fmod(a, b);
  } else {
    const T rest = kMinus(a, kTimes(divide(a, b), b));
    if constexpr (std::is_signed_v<T>) {
      if (!signOfDividend && rest != 0 && (rest < 0) != (b < 0)) return rest + b;
    }
    return rest;
  }
}

Step mod(const Preparation& node) {
  const bool signOfDividend = node.flag("fmod");
  return [=](Execution& op) {
    mapBinary(op.input(0), op.input(1), op.output(),
              [=](auto a, auto b) { return remainderOf(a, b, signOfDividend); });
  };
}

std::int64_t integerPower(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0) return divide<std::int64_t>(1, base == -1 && exponent % 2 == 0 ? 1 : base);
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = kTimes(base, base)) {
    if (exponent % 2 == 1) result = kTimes(result, base);
  }
  return result;
}

void power(Execution& op) {
  const auto raiseAs = [&](ElementType type, const auto& function) {
    mapBinary(convert(op.input(0), type), convert(op.input(1), type), op.output(), function);
  };
  if (isInteger(op.type(0)) && isInteger(op.type(1))) {
    return raiseAs(ElementType::Int64,
                   [](std::same_as<std::int64_t> auto a, auto b) { return integerPower(a, b); });
  }
  raiseAs(isFloating(op.type(0)) && op.type(0) != ElementType::Float64 ? ElementType::Float32
                                                                       : ElementType::Float64,
          [](std::floating_point auto a, auto b) { return b == 2 ? a * a : std::pow(a, b); });
}

template <class Function>
Step variadicKernel(Function function) {
  return [function](Execution& op) {
    if (op.inputCount() == 1) return copyElements(op.input(0), 0, op.output(), 0, op.input(0).count());
    for (int input = 1; input < op.inputCount(); ++input) {
      mapBinary(input == 1 ? op.input(0) : op.output(), op.input(input), op.output(), function);
    }
  };
}

void mean(Execution& op) {
  variadicKernel(kPlus).run(op);
  mapUnary(op.output(), op.output(),
           [&]<std::floating_point T>(T sum) { return sum / static_cast<T>(op.inputCount()); });
}

/// Integer division truncates, which is rounding down only for these signs.
Dim sizeQuotient(const Dims& x) {
  return x[0].isAtLeast(0) && x[1].isAtLeast(0) ? floorDiv(x[0], x[1]) : Dim();
}

ShapeRule foldingElements(Dim (*combine)(const Dim&, const Dim&)) {
  return broadcastFollowing(
      [combine](const Dims& x) { return std::accumulate(x.begin() + 1, x.end(), x[0], combine); });
}

}  // namespace

void addArithmetic(OperatorRegistry& ops) {
  const Family binary{
      ops, {.bases = {&kArithmetic}, .inputs = "a b", .shapeRule = broadcastOfInputs, .inPlaceInputs = 2}};
  binary.add("Add", {7, 13, 14},
             {.bases = {&kArithmetic, &kCommutative},
              .shapeRule = broadcastFollowing([](const Dims& x) { return x[0] + x[1]; }),
              .kernel = vectorized(kernels::Binary::Add, binaryKernel(kPlus)),
              .gradient = {gradients::unchanged, 2}});
  binary.add("Sub", {7, 13, 14},
             {.shapeRule = broadcastFollowing([](const Dims& x) { return x[0] - x[1]; }),
              .kernel = vectorized(kernels::Binary::Subtract, binaryKernel(kMinus)),
              .gradient = {gradients::difference, 2}});
  binary.add("Mul", {7, 13, 14},
             {.bases = {&kArithmetic, &kCommutative},
              .shapeRule = broadcastFollowing([](const Dims& x) { return x[0] * x[1]; }),
              .kernel = vectorized(kernels::Binary::Multiply, binaryKernel(kTimes)),
              .gradient = {[](const Backward& b) { return b("Mul", {b.dy(), b.x(1 - b.input)}); }, 2}});
  binary.add("Div", {7, 13, 14},
             {.shapeRule = broadcastFollowing(sizeQuotient),
              .kernel = vectorized(kernels::Binary::Divide,
                                   binaryKernel([](auto a, auto b) { return divide(a, b); })),
              .gradient = {gradients::quotient, 2}});
  binary.add("Mod", {10, 13},
             {.attributes = "fmod = 0",
              .shapeRule = broadcastFollowing([](const Dims& x) { return x[0] - sizeQuotient(x) * x[1]; }),
              .kernel = mod,
              .gradient = {gradients::remainder, 2}});
  binary.add("Pow", {7, 12, 13, 15},
             {.inputs = "x exponent", .kernel = power, .gradient = {gradients::power, 2}});

  constexpr int kAll = GradientRule::kAllInputs;
  Family variadic = binary;
  variadic.shared.inputs = "a b? c?";
  variadic.add("Sum", {6, 8, 13},
               {.kernel = variadicKernel(kPlus), .gradient = {gradients::unchanged, kAll}});
  variadic.add("Mean", {6, 8, 13}, {.kernel = mean, .gradient = {gradients::mean, kAll}});
  variadic.shared.bases = {&kArithmetic, &kAssociative};
  variadic.shared.gradient = {gradients::extreme, kAll};
  variadic.add("Max", {6, 8, 12, 13},
               {.shapeRule = foldingElements(maxOf), .kernel = variadicKernel(kLarger)});
  variadic.add("Min", {6, 8, 12, 13},
               {.shapeRule = foldingElements(minOf), .kernel = variadicKernel(kSmaller)});
}

}  // namespace gw
