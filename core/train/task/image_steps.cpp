#include "core/train/task/image_steps.h"

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/train/task/sample_order.h"

namespace gw {
namespace {

/// The two pixels along one axis that a new one lies between. Both weigh nothing outside the image.
struct PixelTap {
  std::array<std::int64_t, 2> offsets{};
  std::array<float, 2> weights{};
};

std::vector<PixelTap> pixelTaps(std::int64_t from, std::int64_t to, std::int64_t stride, std::int64_t shift,
                                bool isMirrored) {
  std::vector<PixelTap> taps(to);
  for (std::int64_t index = 0; index < to; ++index) {
    const std::int64_t moved = (isMirrored ? to - 1 - index : index) + shift;
    if (moved < 0 || moved >= to) continue;
    const double place = std::clamp(
        (static_cast<double>(moved) + 0.5) * static_cast<double>(from) / static_cast<double>(to) - 0.5, 0.0,
        static_cast<double>(from - 1));
    const auto first = static_cast<std::int64_t>(place);
    const auto share = static_cast<float>(place - std::floor(place));
    taps[index] = {{first * stride, std::min(first + 1, from - 1) * stride}, {1 - share, share}};
  }
  return taps;
}

/// Between channels, rows and columns.
std::array<std::int64_t, 3> pixelStrides(const ImageShape& shape) {
  if (shape.channelsLast) return {1, shape.width * shape.channels, shape.channels};
  return {shape.height * shape.width, shape.width, 1};
}

}  // namespace

ImageSteps::ImageSteps(const ImageShape& given, const ImageShape& wanted, ImageSettings chosen)
    : from(given), to(wanted), settings(std::move(chosen)) {
  for (const auto& [numbers, usual] : {std::pair(&settings.mean, 0.0), {&settings.deviation, 1.0}}) {
    if (numbers->size() <= 1)
      *numbers = std::vector(to.channels, numbers->empty() ? usual : numbers->front());
    if (std::ssize(*numbers) != to.channels)
      failUsage("the images have {}, but {} means or deviations are given",
                formatCount(to.channels, "channel"), numbers->size());
  }
}

Tensor ImageSteps::apply(const Tensor& images, std::span<const std::int64_t> samples,
                         std::optional<std::uint64_t> seed) const {
  const std::int64_t count = elementCount(to.sampleShape());
  Tensor result = Tensor::allocate(ElementType::Float32, {std::ssize(samples), count});
  const auto [fromChannel, fromRow, fromColumn] = pixelStrides(from);
  const auto [toChannel, toRow, toColumn] = pixelStrides(to);
  const std::int64_t reach = seed ? settings.cropPadding : 0;
  for (std::int64_t index = 0; index < std::ssize(samples); ++index) {
    Random random(seedAt(static_cast<std::int64_t>(seed.value_or(0)), -1 - samples[index]));
    const bool isMirrored = random.chance(0.5) && seed && settings.flips;
    const std::vector<PixelTap> rows =
        pixelTaps(from.height, to.height, fromRow, random.integer(-reach, reach), false);
    const std::vector<PixelTap> columns =
        pixelTaps(from.width, to.width, fromColumn, random.integer(-reach, reach), isMirrored);
    for (std::int64_t channel = 0; channel < to.channels; ++channel) {
      const float* plane = images.values<float>().data() + index * (images.count() / std::ssize(samples)) +
                           channel % from.channels * fromChannel;
      const auto mean = static_cast<float>(settings.mean[channel]);
      const auto inverse = static_cast<float>(1 / settings.deviation[channel]);
      for (std::int64_t row = 0; row < to.height; ++row) {
        float* pixel = result.writable<float>().data() + index * count + channel * toChannel + row * toRow;
        for (const PixelTap& column : columns) {
          const auto along = [&](std::size_t side) {
            const float* line = plane + rows[row].offsets[side];
            return rows[row].weights[side] * (column.weights[0] * line[column.offsets[0]] +
                                              column.weights[1] * line[column.offsets[1]]);
          };
          *pixel = (along(0) + along(1) - mean) * inverse;
          pixel += toColumn;
        }
      }
    }
  }
  return result;
}

}  // namespace gw
