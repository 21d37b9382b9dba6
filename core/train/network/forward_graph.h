#pragma once

#include <set>

#include "core/train/network/trainable_model.h"
#include "core/train/settings.h"

namespace gw {

/// The input that keys each Dropout's mask: a number for the step, and the place of the first sample.
inline constexpr const char* kDrawInput = "training.draw";

struct ForwardOptions {
  std::int64_t batch = 1;
  /// For each of the model's data inputs.
  std::vector<Shape> sampleShapes;
  /// Whether Dropout drops and BatchNormalization uses the batch's statistics.
  bool isTraining = false;
  /// These BatchNormalization statistics are used and kept as they are, even in training.
  std::set<ValueId> fixedStatistics;
  /// A Softmax or Sigmoid at the end is left to this loss, which is stable where they would saturate.
  std::optional<Loss> loss;
};

struct ForwardGraph {
  /// Its first output is the predictions.
  Model model;
  /// The statistics that its further outputs give new values for.
  std::vector<std::string> statistics;
};

/// The model at fixed sizes, reduced. Where it was exported with another batch size, the sizes that are
/// written into it are adapted by a guess, which the caller has to check.
ForwardGraph buildForwardGraph(const TrainableModel& trainable, const ForwardOptions& options,
                               const Progress& progress = {});

/// Reduces a graph that will be run many times.
Model reducedForTraining(const Model& model, const Progress& progress);

}  // namespace gw
