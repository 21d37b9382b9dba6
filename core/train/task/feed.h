#pragma once

#include "core/data/dataset.h"
#include "core/train/network/trainable_model.h"

namespace gw {

/// How one array of the data becomes one input of the model.
struct Feed {
  std::string input;
  ElementType type;
  Shape sampleShape;
  Dataset::Input source;

  Tensor batchOf(std::span<const std::int64_t> samples) const;
};

/// One for each of the model's data inputs. Throws an error that shows both shapes if an array does not fit.
std::vector<Feed> fitFeeds(const TrainableModel& model, const Dataset& data);

/// The rows of an array with those indices.
Tensor rowsOf(const Tensor& array, std::span<const std::int64_t> rows);

}  // namespace gw
