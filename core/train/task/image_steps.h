#pragma once

#include "core/data/dataset.h"
#include "core/train/settings.h"

namespace gw {

/// Brings images to a model's size and channels, flips and crops them, and normalizes them.
struct ImageSteps {
  /// Throws a usage error unless the means and deviations suit the channels.
  ImageSteps(const ImageShape& given, const ImageShape& wanted, ImageSettings chosen);

  /// Floats of those samples. What is done to one follows from the seed and its index; without a seed,
  /// nothing is drawn.
  Tensor apply(const Tensor& images, std::span<const std::int64_t> samples,
               std::optional<std::uint64_t> seed) const;

  ImageShape from;
  ImageShape to;
  /// With a mean and a deviation for each channel.
  ImageSettings settings;
};

}  // namespace gw
