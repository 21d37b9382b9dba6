#pragma once

#include "core/train/loop/divergence.h"
#include "core/train/server/trainer_provider.h"
#include "core/train/task/task.h"

namespace gw {

/// One step on a batch.
struct BackpropagationMessage : TrainingMessage {
  static constexpr std::string_view kType = "backpropagation";
  std::string_view type() const override { return kType; }

  std::span<const std::int64_t> samples;
  StepRates rates;
};

/// Scores samples without training.
struct EvaluationMessage : TrainingMessage {
  static constexpr std::string_view kType = "evaluation";
  std::string_view type() const override { return kType; }

  std::span<const std::int64_t> samples;
};

/// The task must outlive them.
std::unique_ptr<TrainingDriver> makeBackpropagationDriver(const TrainingTask& task);
std::unique_ptr<TrainingDriver> makeEvaluationDriver(const TrainingTask& task);

/// The task's weights in a worker's storage, by their names in the model.
inline NamedTensors weightsIn(const NamedTensors& stored) {
  constexpr std::string_view kPrefix = "weights/";
  NamedTensors weights;
  for (const auto& [key, array] : stored) {
    if (key.starts_with(kPrefix)) weights[key.substr(kPrefix.size())] = array;
  }
  return weights;
}

}  // namespace gw
