#pragma once

#include <deque>
#include <vector>

#include "core/ops/facts.h"
#include "core/ops/registry.h"

namespace gw {

/// The facts of a model's values, derived from its declared inputs and its weights alone.
/// The file's own notes on inner values are not trusted: they go stale when a model is edited.
class FactTable {
 public:
  /// Knows the inputs and weights; nodes are added through `infer`.
  explicit FactTable(const Model& model);

  const Facts& of(ValueId value) const;

  /// Takes a value's facts from its weight.
  void noteWeight(ValueId value);

  /// Derives a node's outputs from its inputs, and says whether that changed any of them.
  /// On a contradiction the outputs become unknown and the Error is passed on.
  bool infer(NodeId id, const BoundOperator& op);

  /// One entry per input, as a Call takes them.
  std::vector<const Facts*> inputsOf(const Node& node) const;

 private:
  bool assign(ValueId value, Facts facts);
  bool assignOutputs(const Node& node, std::vector<Facts> outputs);

  const Model& model_;
  std::deque<Facts> facts_;
};

}  // namespace gw
