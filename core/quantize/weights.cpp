#include "core/quantize/weights.h"

#include <algorithm>
#include <cmath>

#include "core/base/checked_math.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

/// Nearer to zero, products of scales would vanish.
constexpr float kLeastWeightScale = 1e-18F;

float int4Of(float weight, float scale) {
  return std::clamp(std::rint(weight / scale), -8.0F, 7.0F);
}

/// The largest weight goes to about -8, since int4 has one step more on that side. So a scale may be
/// negative.
float blockScaleOf(const std::vector<float>& block) {
  const float largest = std::ranges::max(block, {}, [](float weight) { return std::abs(weight); });
  if (std::abs(largest) < kLeastWeightScale) return 1;
  std::pair best(HUGE_VALF, 1.0F);
  for (const float steps : {7.0F, 7.5F, 8.0F, 8.4F, 8.8F}) {
    const float scale = -largest / steps;
    float error = 0;
    for (const float weight : block) {
      const float off = weight - scale * int4Of(weight, scale);
      error += off * off;
    }
    best = std::min(best, std::pair(error, scale));
  }
  return best.second;
}

}  // namespace

ScaledWeights scaledByChannel(const Tensor& weights, std::int64_t axis,
                              const std::vector<double>& leastScales) {
  const auto [outer, channels, inner] = splitAt(weights.shape(), axis);
  const float* values = weights.values<float>().data();
  std::vector<float> scales(channels, kLeastWeightScale);
  for (std::size_t channel = 0; channel < leastScales.size(); ++channel)
    scales[channel] = std::max(scales[channel], static_cast<float>(leastScales[channel]));
  for (std::int64_t row = 0; row < outer * channels; ++row) {
    float& scale = scales[row % channels];
    for (const float weight : std::span(values + row * inner, inner))
      scale = std::max(scale, std::abs(weight) / 127);
  }
  const Tensor integers = Tensor::allocate(ElementType::Int8, weights.shape());
  std::int8_t* next = integers.writable<std::int8_t>().data();
  for (std::int64_t row = 0; row < outer * channels; ++row) {
    const float scale = scales[row % channels];
    for (const float weight : std::span(values + row * inner, inner))
      *next++ = static_cast<std::int8_t>(std::rint(weight / scale));
  }
  return {integers, Tensor::list(scales)};
}

ScaledWeights scaledInBlocks(const Tensor& matrix, std::int64_t axis, std::int64_t block) {
  const auto [outer, depth, inner] = splitAt(matrix.shape(), axis);
  const std::span<const float> values = matrix.values<float>();
  Shape shape = matrix.shape();
  const std::int64_t blocks = shape[axis] = ceilDivide(depth, block);
  const Tensor scales = Tensor::allocate(ElementType::Float32, shape);
  const Tensor integers = Tensor::allocate(ElementType::Float32, matrix.shape());
  const std::span<float> rounded = integers.writable<float>();
  std::vector<float> own;
  for (std::int64_t index = 0; index < scales.count(); ++index) {
    const std::int64_t first = index / inner % blocks * block;
    const std::int64_t start = (index / inner / blocks * depth + first) * inner + index % inner;
    own.resize(std::min(block, depth - first));
    for (std::int64_t at = 0; at < std::ssize(own); ++at) own[at] = values[start + at * inner];
    const float scale = scales.writable<float>()[index] = blockScaleOf(own);
    for (std::int64_t at = 0; at < std::ssize(own); ++at)
      rounded[start + at * inner] = int4Of(own[at], scale);
  }
  return {convert(integers, ElementType::Int4), scales};
}

}  // namespace gw
