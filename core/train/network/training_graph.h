#pragma once

#include "core/train/task/task.h"

namespace gw {

inline constexpr const char* kTargetsInput = "training.targets";
/// What each sample's loss is multiplied by.
inline constexpr const char* kSampleWeightsInput = "training.sample_weights";

/// The loss of a batch of one size, and if wanted its gradients, as a model like any other. The weights are
/// inputs with defaults.
struct TrainingGraph {
  static constexpr std::size_t kLoss = 0;
  static constexpr std::size_t kGuesses = 1;
  /// Only without gradients.
  static constexpr std::size_t kPredictions = 2;
  /// From here on the outputs are the gradients of `differentiated`, and then the new `statistics`.
  static constexpr std::size_t kFirstGradient = 2;

  Model model;
  std::vector<std::string> differentiated;
  std::vector<std::string> statistics;
};

/// Throws an Unsupported error that names the operators that have no gradient.
TrainingGraph buildTrainingGraph(const TrainingTask& task, std::int64_t batch, bool isTraining,
                                 const Progress& progress = {});

}  // namespace gw
