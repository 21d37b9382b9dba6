#include <cmath>
#include <concepts>
#include <numeric>

#include "core/ops/families/element_rule.h"
#include "core/ops/families/families.h"
#include "core/ops/families/vectorized.h"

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

void mod(Execution& op) {
  const bool signOfDividend = op.node().flag("fmod");
  mapBinary(op.input(0), op.input(1), op.output(),
            [=](auto a, auto b) { return remainderOf(a, b, signOfDividend); });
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
Kernel variadicKernel(Function function) {
  return [function](Execution& op) {
    if (op.inputCount() == 1) return copyElements(op.input(0), 0, op.output(), 0, op.input(0).count());
    for (int input = 1; input < op.inputCount(); ++input) {
      mapBinary(input == 1 ? op.input(0) : op.output(), op.input(input), op.output(), function);
    }
  };
}

void mean(Execution& op) {
  variadicKernel(kPlus)(op);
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
  ops.add({"Add",
           {7, 13, 14},
           {&kArithmetic, &kCommutative},
           2,
           broadcastFollowing([](const Dims& x) { return x[0] + x[1]; }),
           vectorized(kernels::Binary::Add, binaryKernel(kPlus))});
  ops.add({"Sub",
           {7, 13, 14},
           {&kArithmetic},
           2,
           broadcastFollowing([](const Dims& x) { return x[0] - x[1]; }),
           vectorized(kernels::Binary::Subtract, binaryKernel(kMinus))});
  ops.add({"Mul",
           {7, 13, 14},
           {&kArithmetic, &kCommutative},
           2,
           broadcastFollowing([](const Dims& x) { return x[0] * x[1]; }),
           vectorized(kernels::Binary::Multiply, binaryKernel(kTimes))});
  ops.add({"Div",
           {7, 13, 14},
           {&kArithmetic},
           2,
           broadcastFollowing(sizeQuotient),
           vectorized(kernels::Binary::Divide, binaryKernel([](auto a, auto b) { return divide(a, b); }))});
  ops.add({"Mod",
           {10, 13},
           {&kArithmetic},
           2,
           broadcastFollowing([](const Dims& x) { return x[0] - sizeQuotient(x) * x[1]; }),
           mod});
  ops.add({"Pow", {7, 12, 13, 15}, {&kArithmetic}, 2, broadcastOfInputs, power});
  ops.add({"Max",
           {6, 8, 12, 13},
           {&kArithmetic, &kAssociative},
           1,
           foldingElements(maxOf),
           variadicKernel(kLarger)});
  ops.add({"Min",
           {6, 8, 12, 13},
           {&kArithmetic, &kAssociative},
           1,
           foldingElements(minOf),
           variadicKernel(kSmaller)});
  ops.add({"Sum", {6, 8, 13}, {&kArithmetic}, 1, broadcastOfInputs, variadicKernel(kPlus)});
  ops.add({"Mean", {6, 8, 13}, {&kArithmetic}, 1, broadcastOfInputs, mean});
  ops.allowInPlace(2, {"Add", "Div", "Max", "Mean", "Min", "Mod", "Mul", "Pow", "Sub", "Sum"});
}

}  // namespace gw
