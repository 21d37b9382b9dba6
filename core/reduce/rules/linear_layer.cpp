#include "core/reduce/rules/linear_layer.h"

#include <algorithm>
#include <cmath>

#include "core/reduce/replacement.h"
#include "core/reduce/rules/operands.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

/// Whether both nodes are followed by the same operator with the same constants, as when a block is applied
/// twice. Their changed weights will then be equal, and merged again.
bool areFollowedAlike(const Rewriter& graph, NodeId a, NodeId b) {
  const auto follower = [&](NodeId id) {
    return graph.node(id).output(0) ? graph.soleReader(graph.node(id).output(0)) : NodeId();
  };
  if (!follower(a) || !follower(b) || graph.node(a).opType != graph.node(b).opType) return false;
  const Node& first = graph.node(follower(a));
  const Node& second = graph.node(follower(b));
  return first.opType == second.opType &&
         std::ranges::equal(first.inputs, second.inputs, [&](ValueId x, ValueId y) {
           return x == y || (x == graph.node(a).output(0) && y == graph.node(b).output(0));
         });
}

bool isAll(const std::vector<double>& values, double wanted) {
  return std::ranges::all_of(values, [=](double value) { return value == wanted; });
}

}  // namespace

std::optional<LinearLayer> LinearLayer::producing(const Rewriter& graph, ValueId value) {
  const NodeId id = graph.producer(value, classes::kOperator);
  if (!id || graph.node(id).output(0) != value) return std::nullopt;
  if (!graph.node(id).is("Add")) return at(graph, id);

  const std::optional<ConstantStep> step = constantStepOf(graph, id);
  const NodeId product =
      step && graph.soleReader(step->operand) ? graph.producer(step->operand, "MatMul") : NodeId();
  std::optional<LinearLayer> layer = product ? at(graph, product) : std::nullopt;
  if (!layer || !layer->isPerChannel(graph, step->constant->shape())) return std::nullopt;
  layer->biasAdd_ = id;
  return layer;
}

std::optional<LinearLayer> LinearLayer::at(const Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  LinearLayer layer;
  layer.node_ = id;
  layer.result_ = node.output(0);
  layer.weightInput_ = node.is("Gather") ? 0 : 1;
  const Tensor* weight = graph.constant(node.input(layer.weightInput_));
  if (!weight || !isFloating(weight->type()) || weight->count() == 0 || weight->rank() == 0)
    return std::nullopt;
  // A BatchNormalization may keep its parameters in a narrower type than its data.
  if (graph.typeOf(layer.result_) != ElementType::Undefined && graph.typeOf(layer.result_) != weight->type())
    return std::nullopt;
  const Shape& shape = weight->shape();
  layer.channels_ = shape.back();
  if (node.is("MatMul") || node.is("Gather")) {
    if (weight->rank() != 2 || (node.is("Gather") && graph.attributesOf(node).integer("axis") != 0))
      return std::nullopt;
    return layer;
  }
  layer.biasInput_ = node.is("RMSNormalization") ? 0 : 2;
  if (node.is("Gemm") && weight->rank() == 2) {
    if (graph.attributesOf(node).flag("transB")) layer.channels_ = shape[0];
    layer.blockSize_ = graph.attributesOf(node).flag("transB") ? shape[1] : 1;
  } else if ((node.is("Conv") || node.is("ConvTranspose")) && weight->rank() >= 3) {
    layer.groups_ = node.is("Conv") ? 1 : graph.attributesOf(node).integer("group");
    if (layer.groups_ < 1 || shape[0] % layer.groups_ != 0) return std::nullopt;
    layer.channels_ = node.is("Conv") ? shape[0] : shape[1] * layer.groups_;
    layer.blockSize_ = weight->count() / shape[0] / (node.is("Conv") ? 1 : shape[1]);
    layer.trailingAxes_ = weight->rank() - 2;
  } else if ((node.is("BatchNormalization") || node.is("InstanceNormalization")) && weight->rank() == 1) {
    layer.trailingAxes_ = graph.rankOf(node.input(0)).value_or(0) - 2;
    if (layer.trailingAxes_ < 0) return std::nullopt;
  } else if ((!node.is("LayerNormalization") && !node.is("RMSNormalization")) || weight->rank() != 1) {
    return std::nullopt;
  }
  return layer;
}

bool LinearLayer::isPerChannel(const Rewriter& graph, const Shape& shape) const {
  if (std::ssize(shape) > graph.rankOf(result_).value_or(trailingAxes_ + 1)) return false;
  const std::int64_t count = elementCount(shape);
  return count == 1 || (count == channels_ && std::ssize(shape) > trailingAxes_ &&
                        shape[shape.size() - 1 - trailingAxes_] == channels_);
}

std::optional<std::vector<double>> LinearLayer::bias(const Rewriter& graph) const {
  const Node& node = graph.node(node_);
  const Tensor* stored = biasAdd_ ? constantStepOf(graph, biasAdd_)->constant : nullptr;
  if (biasInput_ > 0 && node.input(biasInput_)) {
    stored = graph.constant(node.input(biasInput_));
    if (!stored ||
        (stored->count() != 1 && (stored->count() != channels_ || stored->shape().back() != channels_)))
      return std::nullopt;
  }
  std::vector<double> values = stored ? toVector<double>(*stored) : std::vector{0.0};
  values.resize(channels_, double{values.front()});
  for (double& value : values) value *= node.is("Gemm") ? graph.attributesOf(node).real("beta") : 1;
  return values;
}

Outcome LinearLayer::absorb(Rewriter& graph, const ChannelMap& map, ValueId result, NodeId absorbed) const {
  Node changed = graph.node(node_);
  const ValueId weightId = changed.input(weightInput_);
  const Tensor& weight = *graph.constant(weightId);
  const std::string tooNarrow = "the folded weights would not fit in " + nameOf(weight.type());
  std::optional<std::vector<double>> offsets = bias(graph);
  if (!offsets)
    return Outcome::declined(fmt::format("the {}'s bias is not one constant per channel", changed.opType));

  // Always new tensors, since other nodes may share the old ones.
  const std::string stem = graph.value(weightId).name;
  const std::string folded = stem.ends_with("_folded") ? stem : stem + "_folded";
  if (!isAll(map.factors, 1)) {
    if (auto obstacle = obstacleToCopying(graph, weightId, node_))
      return Outcome::declined(std::move(*obstacle));
    // Only a ConvTranspose has groups here: its blocks run through one group's channels for each input
    // channel.
    const std::int64_t perGroup = channels_ / groups_;
    const std::int64_t blocksPerGroup = weight.count() / blockSize_ / groups_;
    std::optional<Tensor> scaled = scaledWeight(weight, blockSize_, map.factors, [=](std::int64_t block) {
      return block / blocksPerGroup * perGroup + block % perGroup;
    });
    if (!scaled) return Outcome::declined(tooNarrow);
    changed.inputs[weightInput_] = graph.addWeight(changed.graph, folded, std::move(*scaled));
  }

  ValueId newBias;
  if (biasAdd_ || (biasInput_ > 0 && changed.input(biasInput_)) || !isAll(map.offsets, 0)) {
    for (std::int64_t channel = 0; channel < channels_; ++channel) {
      double& offset = (*offsets)[channel];
      offset = offset * map.factors[channel] + map.offsets[channel];
      if (!(std::abs(offset) <= 1) && !isNormalIn(weight.type(), offset)) return Outcome::declined(tooNarrow);
    }
    newBias =
        graph.addWeight(changed.graph, folded + "_bias", roundedTensor(*offsets, {channels_}, weight.type()));
  }
  if (newBias && biasInput_ > 0) {
    changed.inputs.resize(std::max<std::size_t>(changed.inputs.size(), biasInput_ + 1));
    changed.inputs[biasInput_] = std::exchange(newBias, {});
    if (changed.is("Gemm")) changed.removeAttribute("beta");
  }

  if (absorbed) graph.remove(absorbed);
  if (biasAdd_) graph.remove(biasAdd_);
  const ValueId product =
      newBias ? graph.addValue(changed.graph, graph.value(result_).name + "_scaled") : result;
  changed.outputs[0] = product;
  graph.replace(node_, std::move(changed));
  if (newBias) {
    Node add = Replacement(graph, biasAdd_ ? biasAdd_ : absorbed).draft("Add", {product, newBias});
    add.outputs = {result};
    graph.addNode(std::move(add));
  }
  return Outcome::applied();
}

std::optional<Tensor> scaledWeight(const Tensor& weight, std::int64_t blockSize,
                                   const std::vector<double>& factors,
                                   const std::function<std::int64_t(std::int64_t)>& channelOf) {
  const Tensor wide = Tensor::allocate(ElementType::Float64, weight.shape());
  convertInto(weight, wide);
  const std::span<double> values = wide.writable<double>();
  std::vector<double> largest(factors.size());
  for (std::int64_t block = 0; block < weight.count() / blockSize; ++block) {
    const std::int64_t channel = channelOf(block);
    for (double& value : values.subspan(block * blockSize, blockSize)) {
      value *= factors[channel];
      if (!std::isfinite(value)) return std::nullopt;
      largest[channel] = std::max(largest[channel], std::abs(value));
    }
  }
  // Weights that are tiny beside the rest of the layer belong to dead channels, and may vanish.
  const double negligible = std::ranges::max(largest) * (bitsOf(weight.type()) < 32 ? 0x1p-10 : 0x1p-22);
  const auto fits = [&](double size) { return size <= negligible || isNormalIn(weight.type(), size); };
  return std::ranges::all_of(largest, fits) ? std::optional(convert(wide, weight.type())) : std::nullopt;
}

std::optional<std::string> obstacleToCopying(const Rewriter& graph, ValueId weight, NodeId reader) {
  if (graph.constant(weight)->byteSize() <= graph.options().foldLimitBytes) return std::nullopt;
  const Value& value = graph.value(weight);
  for (const Use use : value.uses) {
    if (use.node != reader && !areFollowedAlike(graph, reader, use.node))
      return fmt::format("the weight is shared with {} {}",
                         graph.node(use.node).opType == graph.node(reader).opType ? "another" : "a",
                         graph.node(use.node).opType);
  }
  if (!value.outputOf.empty() || value.pinned) return "the weight is also needed as it is";
  return std::nullopt;
}

}  // namespace gw
