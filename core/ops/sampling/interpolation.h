#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

namespace gw {

/// The positions that one sample blends, each with its weight.
using Taps = std::vector<std::pair<std::int64_t, double>>;

inline double linearWeight(double distance) {
  return std::max(1 - std::abs(distance), 0.0);
}

/// Keys' cubic convolution kernel.
inline double cubicWeight(double distance, double a) {
  const double d = std::abs(distance);
  if (d <= 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
  return d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

}  // namespace gw
