#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/reduce/rewriter.h"

namespace gw {

/// y = factor * x + offset, with one entry for each channel.
struct ChannelMap {
  std::vector<double> factors;
  std::vector<double> offsets;
};

/// A node whose result is linear in a constant weight, plus perhaps a bias, so that it can absorb a scale or
/// a shift: a convolution, a matrix product, a normalization or an embedding table.
class LinearLayer {
 public:
  /// The layer whose first result is `value`. A MatMul and the Add of its bias count as one.
  static std::optional<LinearLayer> producing(const Rewriter& graph, ValueId value);

  NodeId node() const { return node_; }
  std::int64_t channels() const { return channels_; }
  /// How many axes of the result follow the channel axis.
  std::int64_t trailingAxes() const { return trailingAxes_; }
  bool hasBias() const { return biasInput_ > 0 || biasAdd_; }

  /// Whether a constant of that shape has one value per channel, or one for all, and leaves the shape alone.
  bool isPerChannel(const Rewriter& graph, const Shape& shape) const;

  /// Replaces the layer with one that gives `result`, its old result under `map`, and removes `absorbed` if
  /// that is given. Declines if the weights would not hold it.
  Outcome absorb(Rewriter& graph, const ChannelMap& map, ValueId result, NodeId absorbed) const;

 private:
  static std::optional<LinearLayer> at(const Rewriter& graph, NodeId id);
  std::optional<std::vector<double>> bias(const Rewriter& graph) const;

  NodeId node_;
  ValueId result_;
  int weightInput_ = 1;
  /// Zero if the operator takes none.
  int biasInput_ = 0;
  NodeId biasAdd_;
  std::int64_t channels_ = 0;
  std::int64_t trailingAxes_ = 0;
  /// The weight is made of blocks of this many elements, each within one channel.
  std::int64_t blockSize_ = 1;
  std::int64_t groups_ = 1;
};

/// Multiplies each block of a weight by `factors[channelOf(block)]`. Nothing if the weight's type cannot hold
/// the result: it overflows, or a channel is lost to underflow.
std::optional<Tensor> scaledWeight(const Tensor& weight, std::int64_t blockSize,
                                   const std::vector<double>& factors,
                                   const std::function<std::int64_t(std::int64_t)>& channelOf);

/// Why `reader` should not get its own changed copy of a weight; nothing if it may.
std::optional<std::string> obstacleToCopying(const Rewriter& graph, ValueId weight, NodeId reader);

}  // namespace gw
