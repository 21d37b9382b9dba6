#pragma once

#include "core/ops/fact_table.h"

namespace gw {

/// What a runtime does in one go: an operator, with the Relu or Clip after it, and on integers if it stands
/// between DequantizeLinear and QuantizeLinear.
struct LayerStep {
  struct Operand {
    /// What the runtime reads. Empty for an input that is left out.
    ValueId held;
    /// What turns that into the node's input; empty unless the step works on integers.
    NodeId dequantize;
    /// It does not depend on the model's inputs.
    bool isStored = false;

    bool isComputed() const { return held && !isStored; }
  };

  /// Where integers are only brought to another scale, it is the QuantizeLinear.
  NodeId node;
  NodeId activation;
  NodeId quantize;
  /// By the node's inputs, followed by what its subgraphs read.
  std::vector<Operand> operands;
  std::vector<ValueId> results;

  bool isInteger() const {
    return std::ranges::any_of(operands,
                               [](const Operand& one) { return static_cast<bool>(one.dequantize); });
  }
  NodeId lastNode() const { return quantize ? quantize : (activation ? activation : node); }
};

/// For the main graph's nodes in that order, without those that only prepare weights.
std::vector<LayerStep> layerStepsOf(const Model& model, const FactTable& facts,
                                    const std::vector<NodeId>& order);

}  // namespace gw
