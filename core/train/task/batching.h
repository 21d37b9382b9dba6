#pragma once

#include "core/train/network/trainable_model.h"
#include "core/train/task/feed.h"

namespace gw {

/// Which batches a model can take, as found by running it on a few samples.
struct Batching {
  /// Set if it runs only on the batch size that it was exported with.
  std::optional<std::int64_t> onlySize;
  /// Whether a sample's predictions are the same whatever else is in its batch.
  bool keepsSamplesApart = true;
  /// For one sample.
  Shape predictions;
};

/// Throws if the model cannot run on the data.
Batching probeBatching(const TrainableModel& model, const std::vector<Feed>& feeds,
                       const Progress& progress = {});

}  // namespace gw
