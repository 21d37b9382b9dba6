#pragma once

#include "core/run/executor.h"

namespace gw {

/// Two models that give different outputs for the same inputs.
struct Disagreement {
  const Model& expected;
  const Model& actual;
  const NamedTensors& inputs;
  RunOptions options;
  /// Whether a tensor of that name is not what it should be.
  std::function<bool(const std::string&, const Tensor& wanted, const Tensor& got)> differs;
  /// Of inner tensors that are kept at one time. More would save runs.
  std::int64_t mostBytes = std::int64_t{64} << 20U;
};

/// A tensor of both models that differs, although those that it is computed from do not. If memory runs out
/// it is the earliest that was found, and empty for none.
std::string firstDifferingTensor(const Disagreement& models);

}  // namespace gw
