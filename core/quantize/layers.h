#pragma once

#include "core/ops/integer_layers.h"
#include "core/quantize/options.h"

namespace gw {

/// A node that can be converted.
struct ConvertibleLayer {
  using Role = LayerRole;

  NodeId node;
  Role role;
  /// A Relu or a Clip that an integer layer takes in.
  NodeId activation;
  /// After that.
  ValueId result;
  /// That of the node's own first result.
  std::string name;
};

/// Those of the main graph, in order.
std::vector<ConvertibleLayer> convertibleLayersOf(const Model& model, const FactTable& facts,
                                                  const StudySettings& settings);

/// The float32 inputs that hold the data that a node works on. Those of Resize or Clip that steer it are not.
std::vector<std::size_t> operandsOf(const Node& node, const FactTable& facts);

/// Where a layer's stored weights are, and what their axes mean.
struct WeightAxes {
  std::size_t input = 1;
  /// Of the weights: the layer's results, and what is summed over.
  std::int64_t filters = 0;
  std::int64_t depth = 1;
  /// Of the other input.
  std::int64_t channels = 1;
  std::int64_t groups = 1;
};

/// Nothing unless it is a product with finite float32 weights, or a Gather from a table of those.
std::optional<WeightAxes> weightAxesOf(const Model& model, const FactTable& facts, const Node& node);

/// The axis that all the layers which read a tensor sum over. Nothing unless there is one.
std::optional<std::int64_t> channelAxisOf(const Model& model, const FactTable& facts, ValueId tensor);

}  // namespace gw
