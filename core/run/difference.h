#pragma once

#include <string>

#include "core/graph/model.h"

namespace gw {

struct Difference {
  /// The largest absolute difference between finite elements.
  double largest = 0;
  /// Empty if the tensors agree; otherwise worded to follow a tensor's name.
  std::string complaint;
  /// The least tolerance at which they would agree.
  double relative = 0;
};

/// Floats agree within `tolerance` times the sum of the expected element's and the largest expected
/// magnitude. NaNs and infinities must be in the same places. Everything else must be equal.
Difference differenceOf(const Tensor& expected, const Tensor& actual, double tolerance);

inline bool isTolerance(double fraction) {
  return fraction >= 0 && fraction < 1;
}
/// It follows the narrowest float type in either model.
double defaultTolerance(const Model& expected, const Model& actual);

}  // namespace gw
