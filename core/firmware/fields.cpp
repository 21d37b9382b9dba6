#include "core/firmware/fields.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw::firmware {

Loops::Loops(const Shape& shape, const Ints& firstStrides, const Ints& secondStrides) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const bool merges = !counts.empty() && first.back() == firstStrides[axis] * shape[axis] &&
                        second.back() == secondStrides[axis] * shape[axis];
    if (!merges) {
      for (Ints* list : {&counts, &first, &second}) list->push_back(1);
    }
    counts.back() *= shape[axis];
    first.back() = firstStrides[axis];
    second.back() = secondStrides[axis];
  }
}

FwScale scaleOf(double factor) {
  if (!std::isfinite(factor)) failUnsupported("a scale is not finite");
  int shift = 0;
  std::int64_t multiplier = std::llround(std::frexp(factor, &shift) * 0x1p31);
  if (std::abs(multiplier) == std::int64_t{1} << 31) {
    multiplier /= 2;
    ++shift;
  }
  if (shift > 14) failUnsupported("its result's scale is too fine for its inputs'");
  return shift < -31 ? FwScale{0, 0} : FwScale{static_cast<std::int32_t>(multiplier), shift};
}

std::string cText(std::int64_t number) {
  // C has no literal for the least.
  return number == INT32_MIN ? "INT32_MIN" : std::to_string(number);
}

std::string cText(float number) {
  if (!std::isfinite(number)) return std::isnan(number) ? "NAN" : (number > 0 ? "INFINITY" : "-INFINITY");
  const std::string digits = fmt::format("{}", number);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::string cText(const FwScale& scale) {
  return fmt::format("{{{}, {}}}", scale.multiplier, scale.shift);
}

std::string cText(const FwWindow& window) {
  const auto axisText = [](const FwAxis& axis) {
    return fmt::format("{{{}, {}, {}, {}, {}, {}}}", axis.input, axis.output, axis.taps, axis.stride,
                       axis.dilation, axis.pad);
  };
  return fmt::format("{{{}, {}, {}, {}, {}}}", window.images, window.channels, window.filters,
                     axisText(window.down), axisText(window.across));
}

std::string cText(Loops loops) {
  constexpr std::size_t kLoops = 5;
  if (loops.counts.size() > kLoops) failUnsupported("it works along more than {} axes", kLoops);
  const auto listText = [](Ints list, std::int64_t filler) {
    list.insert(list.begin(), kLoops - list.size(), filler);
    return '{' + join(list, ", ", [](std::int64_t number) { return cText(number); }) + '}';
  };
  return fmt::format("{{{}, {}, {}}}", listText(std::move(loops.counts), 1),
                     listText(std::move(loops.first), 0), listText(std::move(loops.second), 0));
}

std::string resultText(const Quantization& how, Bounds bounds) {
  return fmt::format("{{{}, {}, {}}}", how.zero, how.quantize(bounds.low), how.quantize(bounds.high));
}

}  // namespace gw::firmware
