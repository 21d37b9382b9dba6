#include "core/run/difference.h"

#include <cmath>

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/tensor/convert.h"

namespace gw {

Difference differenceOf(const Tensor& expected, const Tensor& actual, double tolerance) {
  if (expected.type() != actual.type() || expected.shape() != actual.shape()) {
    return {0, fmt::format("is {} {} instead of {} {}", nameOf(actual.type()), formatShape(actual.shape()),
                           nameOf(expected.type()), formatShape(expected.shape()))};
  }
  if (expected == actual) return {};
  if (!isFloating(expected.type())) return {0, "has other values"};
  const std::vector<double> want = toVector<double>(expected);
  const std::vector<double> got = toVector<double>(actual);
  double peak = 0;
  for (const double value : want) peak = std::isfinite(value) ? std::max(peak, std::abs(value)) : peak;
  Difference difference;
  bool agrees = true;
  for (std::size_t index = 0; index < want.size(); ++index) {
    if (want[index] == got[index] || (std::isnan(want[index]) && std::isnan(got[index]))) continue;
    const double gap = std::abs(want[index] - got[index]);
    if (!std::isfinite(gap))
      return {0, fmt::format("has {} in place of {}", formatNumber(roundToDigits(got[index], 3)),
                             formatNumber(roundToDigits(want[index], 3)))};
    difference.largest = std::max(difference.largest, gap);
    agrees = agrees && gap <= tolerance * (std::abs(want[index]) + peak);
  }
  if (!agrees) {
    difference.complaint =
        fmt::format("is off by {}, where values reach {}", formatNumber(roundToDigits(difference.largest, 2)),
                    formatNumber(roundToDigits(peak, 2)));
  }
  return difference;
}

}  // namespace gw
