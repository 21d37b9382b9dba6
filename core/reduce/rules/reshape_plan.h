#pragma once

#include <optional>
#include <string>

#include "core/reduce/replacement.h"

namespace gw {

/// One node that gives a tensor another shape, for every value of the named sizes, zero included.
struct ReshapePlan {
  std::string opType;
  /// The axes or the target.
  Ints numbers;
  /// A computed target, in place of `numbers`.
  ValueId target;
  bool allowsZero = false;

  Node draft(Replacement& replacement, ValueId input) const;
};

/// A Reshape with a constant target. `original`, if given, is the node whose result has the shape `to`.
std::optional<ReshapePlan> planConstantReshape(const Rewriter& graph, const Dims& from, const Dims& to,
                                               NodeId original = {});

/// Also considers a Squeeze, an Unsqueeze, and the target that `original` computes.
std::optional<ReshapePlan> planReshape(const Rewriter& graph, const Dims& from, const Dims& to,
                                       NodeId original = {});

}  // namespace gw
