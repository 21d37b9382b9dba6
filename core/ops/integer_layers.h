#pragma once

#include "core/ops/fact_table.h"

namespace gw {

enum class LayerRole : std::uint8_t {
  Product,   ///< A convolution or a matrix product.
  Between,   ///< Other arithmetic.
  Follower,  ///< Adds no error, so it is not ranked, and has the type of its input.
};

/// Nothing for an operator that runtimes have no integer kernel for.
std::optional<LayerRole> integerRoleOf(const Node& node);

/// What an integer runtime does in one step: an operator whose floats all come from DequantizeLinear or are
/// constants, perhaps a Relu or a Clip, and the QuantizeLinear that alone reads the result.
struct QuantizedLayer {
  /// Empty where a tensor is only brought to another scale.
  NodeId layer;
  NodeId activation;
  NodeId quantize;
};

/// Whether all inputs but the first are constants, so that a step can take the node in and read no more.
bool hasFixedParameters(const Model& model, const FactTable& facts, const Node& node);

/// Of the main graph, for integers of 8 bits.
std::vector<QuantizedLayer> quantizedLayersOf(const Model& model, const FactTable& facts);

/// The values that such a runtime never holds: those inside its steps, dequantized ones that only they read,
/// and weights that the model quantizes itself.
std::vector<ValueId> valuesWithinIntegerSteps(const Model& model, const FactTable& facts);

}  // namespace gw
