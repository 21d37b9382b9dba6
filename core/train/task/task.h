#pragma once

#include <memory>

#include "core/schedule/schedule_set.h"
#include "core/train/task/batching.h"
#include "core/train/task/targets.h"

namespace gw {

/// A model, data and settings that were found to fit each other. Everything that can be wrong with them is
/// reported on making one, before any training.
struct TrainingTask {
  TrainingTask(std::shared_ptr<const Model> openedModel, std::shared_ptr<const Dataset> dataset,
               TrainingSettings chosen, const Progress& progress = {});

  std::shared_ptr<const Model> opened;
  std::shared_ptr<const Dataset> data;
  TrainingSettings settings;
  /// Indices into the data, each in ascending order.
  Ints trainingSamples;
  Ints validationSamples;

  TrainableModel model;
  std::vector<Feed> feeds;
  Batching batching;
  Targets targets;
  /// Those of the model's trainables that get gradients, and the statistics that follow the batches.
  std::vector<Trainable> trained;
  std::vector<Trainable> followed;
  /// Into how many parts a worker divides its samples, to run them on a thread each.
  std::int64_t lanes = 1;
  std::vector<std::string> notes;

  TrainingRun run() const;
  std::int64_t trainedCount() const;
  /// The batch size at which its training graph is shown.
  std::int64_t graphBatch() const {
    return batching.onlySize.value_or(std::min(settings.batch, std::ssize(trainingSamples)));
  }
  NamedTensors initialWeights() const;
  /// The model to save, which also keeps the names of its classes and how it takes its data.
  Model modelWith(const NamedTensors& weights) const;
};

}  // namespace gw
