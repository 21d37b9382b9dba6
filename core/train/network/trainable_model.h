#pragma once

#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/data/dataset.h"
#include "core/graph/model.h"
#include "core/tensor/npz.h"
#include "core/train/settings.h"

namespace gw {

/// A weight that training changes.
struct Trainable {
  enum class Role : std::uint8_t {
    Weight,
    Bias,
    Scale,
    Slope,
    Embedding,
    Token,
    RunningMean,
    RunningVariance
  };

  std::string name;
  /// "encoder.0.linear", which its weight and its bias share.
  std::string layer;
  /// In both models.
  ValueId value;
  Role role;
  /// For a weight, how many inputs one output sums.
  std::int64_t fanIn = 1;
  std::int64_t count = 0;

  /// Statistics follow the batches, and have no gradient.
  bool isStatistic() const { return role >= Role::RunningMean; }
  bool isNamedBy(const std::string& pattern) const;
  bool isFrozenBy(const TrainingSettings& settings) const;
};

/// The node that gives a tensor its values, whatever moves them afterwards.
NodeId lastOperationBefore(const Model& model, ValueId value);

/// The names of the weights of that layer and of those before it. Throws a usage error if there is no such
/// layer.
std::vector<std::string> weightsUpTo(const std::vector<Trainable>& trainables, const std::string& layer);

struct TrainableModel {
  /// Throws an Unsupported error if it has no weight to train, or no output of floats.
  explicit TrainableModel(const Model& opened, const Progress& progress = {}, bool followsVersion1 = false);

  /// What is saved: the opened model, except that layers no longer share weights that were merely equal, and
  /// that
  /// weights in Constant nodes are initializers.
  Model stored;
  /// What is differentiated: without functions, in float32, with one output, and with the trainables as
  /// inputs.
  Model forward;
  /// In the order of the graph.
  std::vector<Trainable> trainables;
  /// The inputs that take data, the first of which has the batch size that the model was exported with.
  std::vector<Port> dataInputs;
  std::vector<std::string> notes;

  /// Nothing if it is dynamic.
  std::optional<std::int64_t> exportedBatch() const;
  NodeId lastOperation() const { return lastOperationBefore(forward, forward.graph().outputs.front().value); }

  /// In float32, and not shared with the model.
  NamedTensors copyOfWeights() const;
  NamedTensors randomWeights(std::int64_t seed) const;
  Model storedWith(const NamedTensors& weights) const;
};

}  // namespace gw
