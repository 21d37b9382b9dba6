#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/ops/execution.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

/// Kernels compute in four types only. Halves are widened to float, and integers and bools to 64 bits, where
/// narrowing the result wraps just as the narrow arithmetic would have.
namespace gw {

/// Calls `visit(T())` with float or double.
template <class Visit>
void visitFloating(ElementType type, const Visit& visit) {
  if (type == ElementType::Float64) return visit(double());
  if (isFloating(type)) return visit(float());
  failUnsupported("the element type {} is not supported", nameOf(type));
}

/// Calls `visit(T())` with float, double, std::int64_t or std::uint64_t.
template <class Visit>
void visitComputeType(ElementType type, const Visit& visit) {
  if (isUnsigned(type)) return visit(std::uint64_t());
  if (isInteger(type) || type == ElementType::Bool) return visit(std::int64_t());
  visitFloating(type, visit);
}

/// A tensor's elements as T, converted if need be.
template <class T>
class Widened {
 public:
  explicit Widened(const Tensor& tensor) : tensor_(convert(tensor, kElementTypeOf<T>)) {}

  const T* data() const { return static_cast<const T*>(tensor_.data()); }
  T operator[](std::int64_t index) const { return data()[index]; }

 private:
  Tensor tensor_;
};

/// Lets `fill(T*)` write a tensor's elements as T, whatever its own type.
template <class T, class Fill>
void fillAs(const Tensor& target, const Fill& fill) {
  const bool direct = target.type() == kElementTypeOf<T>;
  const Tensor wide = direct ? target : Tensor::allocate(kElementTypeOf<T>, target.shape());
  if (target.count() > 0) fill(wide.writable<T>().data());
  if (!direct) convertInto(wide, target);
}

/// `function` decides by its constraints which compute types it takes.
template <class Function>
void mapUnary(const Tensor& x, const Tensor& y, const Function& function) {
  visitComputeType(x.type(), [&]<class T>(T) {
    if constexpr (std::is_invocable_v<Function, T>) {
      using Result = std::invoke_result_t<Function, T>;
      const Widened<T> in(x);
      fillAs<Result>(y,
                     [&](Result* out) { std::transform(in.data(), in.data() + x.count(), out, function); });
    } else {
      failUnsupported("the element type {} is not supported", nameOf(x.type()));
    }
  });
}

/// Broadcasts both operands to the shape of `y`.
template <class Function>
void mapBinary(const Tensor& a, const Tensor& b, const Tensor& y, const Function& function) {
  if (a.type() != b.type()) fail("the element types differ: {} and {}", nameOf(a.type()), nameOf(b.type()));
  visitComputeType(a.type(), [&]<class T>(T) {
    if constexpr (std::is_invocable_v<Function, T, T>) {
      using Result = std::invoke_result_t<Function, T, T>;
      const Widened<T> left(a);
      const Widened<T> right(b);
      fillAs<Result>(y, [&](Result* out) {
        forEachRun<2>(
            y.shape(), {broadcastStrides(a.shape(), y.shape()), broadcastStrides(b.shape(), y.shape())},
            [&](const Run<2> run) {
              for (std::int64_t i = 0; i < run.count; ++i) {
                out[run.target + i] =
                    function(left[run.source[0] + i * run.step[0]], right[run.source[1] + i * run.step[1]]);
              }
            });
      });
    } else {
      failUnsupported("the element type {} is not supported", nameOf(a.type()));
    }
  });
}

template <class Function>
Step unaryKernel(Function function) {
  return [function](Execution& op) { mapUnary(op.input(0), op.output(), function); };
}

template <class Function>
Step binaryKernel(Function function) {
  return [function](Execution& op) { mapBinary(op.input(0), op.input(1), op.output(), function); };
}

/// Signed overflow is undefined in C++, so integers are computed as unsigned, which wraps.
template <class Operation>
struct Wrapping {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(Operation()(static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b)));
    } else {
      return Operation()(a, b);
    }
  }
};

inline constexpr Wrapping<std::plus<>> kPlus;
inline constexpr Wrapping<std::minus<>> kMinus;
inline constexpr Wrapping<std::multiplies<>> kTimes;

template <class T>
bool isNan(T value) {
  if constexpr (std::is_floating_point_v<T>) return std::isnan(value);
  return false;
}

/// These two pass a NaN on.
inline constexpr auto kLarger = []<class T>(T a, T b) { return a > b || isNan(a) ? a : b; };
inline constexpr auto kSmaller = []<class T>(T a, T b) { return a < b || isNan(a) ? a : b; };

}  // namespace gw
