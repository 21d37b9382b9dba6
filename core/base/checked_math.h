#pragma once

#include <cstdint>

#include "core/base/error.h"

namespace gw {

inline std::int64_t checkedAdd(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) fail("a size does not fit in 64 bits");
  return sum;
}

inline std::int64_t checkedMultiply(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) fail("a size does not fit in 64 bits");
  return product;
}

/// Rounds towards minus infinity. The divisor is positive.
constexpr std::int64_t floorDivide(std::int64_t a, std::int64_t divisor) {
  return a / divisor - (a % divisor < 0 ? 1 : 0);
}

/// Rounds towards plus infinity. The divisor is positive.
constexpr std::int64_t ceilDivide(std::int64_t a, std::int64_t divisor) {
  return a / divisor + (a % divisor > 0 ? 1 : 0);
}

}  // namespace gw
