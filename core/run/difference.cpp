#include "core/run/difference.h"

#include <cmath>

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/tensor/convert.h"

namespace gw {

Difference differenceOf(const Tensor& expected, const Tensor& actual, double tolerance) {
  if (expected.type() != actual.type() || expected.shape() != actual.shape()) {
    return {0,
            fmt::format("is {} {} instead of {} {}", nameOf(actual.type()), formatShape(actual.shape()),
                        nameOf(expected.type()), formatShape(expected.shape())),
            HUGE_VAL};
  }
  if (expected == actual) return {};
  if (!isFloating(expected.type())) return {0, "has other values", HUGE_VAL};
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
      return {0,
              fmt::format("has {} in place of {}", formatNumber(roundToDigits(got[index], 3)),
                          formatNumber(roundToDigits(want[index], 3))),
              HUGE_VAL};
    difference.largest = std::max(difference.largest, gap);
    difference.relative = std::max(difference.relative, gap / (std::abs(want[index]) + peak));
    agrees = agrees && gap <= tolerance * (std::abs(want[index]) + peak);
  }
  if (!agrees) {
    difference.complaint =
        fmt::format("is off by {}, where values reach {}", formatNumber(roundToDigits(difference.largest, 2)),
                    formatNumber(roundToDigits(peak, 2)));
  }
  return difference;
}

double defaultTolerance(const Model& expected, const Model& actual) {
  double tolerance = 1e-4;
  const auto note = [&](ElementType type) {
    if (type == ElementType::Float16) tolerance = std::max(tolerance, 1e-2);
    if (type == ElementType::BFloat16) tolerance = 5e-2;
  };
  for (const Model* model : {&expected, &actual}) {
    for (const Port& port : model->graph().outputs) note(port.declared.element);
    for (const ValueId id : model->graph().values) {
      if (model->value(id).weight) note(model->value(id).weight->tensor.type());
    }
  }
  return tolerance;
}

}  // namespace gw
