#pragma once

#include <string>

#include "core/tensor/tensor.h"

namespace gw {

struct Difference {
  /// The largest absolute difference between finite elements.
  double largest = 0;
  /// Empty if the tensors agree; otherwise worded to follow a tensor's name.
  std::string complaint;
};

/// Floats agree within `tolerance` times the sum of the expected element's and the largest expected
/// magnitude. NaNs and infinities must be in the same places. Everything else must be equal.
Difference differenceOf(const Tensor& expected, const Tensor& actual, double tolerance);

}  // namespace gw
