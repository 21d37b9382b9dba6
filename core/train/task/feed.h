#pragma once

#include <cmath>

#include "core/data/data_use.h"
#include "core/train/task/image_steps.h"

namespace gw {

/// How one array of the data becomes one input of the model.
struct Feed {
  std::string input;
  ElementType type;
  Shape sampleShape;
  Dataset::Input source;
  std::int64_t sampleCount = 0;
  /// For each feature of a table, what stands in for a blank.
  std::vector<double> fills;
  std::optional<ImageSteps> imageSteps;

  /// With a seed, images are flipped and cropped as for training.
  Tensor batchOf(std::span<const std::int64_t> samples,
                 std::optional<std::uint64_t> seed = std::nullopt) const;
};

/// One for each of those inputs of the model, with what it remembers of its training. Throws an error that
/// shows both shapes if an array does not fit.
std::vector<Feed> fitFeeds(const Model& model, const std::vector<Port>& inputs, const Dataset& data,
                           ImageSettings images, std::vector<std::string>& notes);

/// The mean of the numbers so far, and their squared distances from it. NaN does not count.
struct RunningSpread {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void add(double number) {
    if (std::isnan(number)) return;
    const double surprise = number - mean;
    mean += surprise / ++count;
    squares += surprise * surprise * (count - 1) / count;
  }
};

/// For each feature, over those samples.
std::vector<RunningSpread> spreadsOf(const Feed& feed, std::span<const std::int64_t> samples);

}  // namespace gw
