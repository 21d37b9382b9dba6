#include "core/quantize/equalization.h"

#include <algorithm>
#include <cmath>

#include "core/ops/attributes.h"
#include "core/quantize/weights.h"

namespace gw {
namespace {

/// The stored inputs of a source, each with the axis along which it has the channels.
std::vector<std::pair<ValueId, std::int64_t>> channelWeightsOf(const Model& model, const FactTable& facts,
                                                               const Node& node, std::int64_t channelAxis) {
  std::vector<std::pair<ValueId, std::int64_t>> found;
  const std::optional<WeightAxes> axes = weightAxesOf(model, facts, node);
  if (axes && axes->input == 1 && !node.is("ConvTranspose") && axes->channels == channelAxis) {
    found = {{node.input(1), axes->filters}, {node.input(2), 0}};
  } else if (channelAxis == -1 && node.outputs.size() == 1 &&
             (node.is("LayerNormalization") || node.is("RMSNormalization"))) {
    found = {{node.input(1), 0}, {node.input(2), 0}};
  } else if (channelAxis == -1 && node.is("Mul")) {
    found = {{node.input(facts.of(node.input(0)).constant ? 0 : 1), 0}};
  }
  std::erase_if(found, [](const auto& entry) { return !entry.first; });
  return found;
}

bool isOwnWeight(const Model& model, ValueId id) {
  const Value& value = model.value(id);
  return value.isConstant() && value.weight->tensor.type() == ElementType::Float32 &&
         value.uses.size() == 1 && value.outputOf.empty() && !value.pinned;
}

std::int64_t channelCountOf(const Model& model, const FactTable& facts, ValueId tensor) {
  const Node& reader = model.node(model.value(tensor).uses.front().node);
  const WeightAxes axes = *weightAxesOf(model, facts, reader);
  return facts.of(reader.input(1)).constant->shape()[axes.depth] * axes.groups;
}

/// As in SmoothQuant, the unevenness is shared between the channels and the weights that read them.
std::vector<double> factorsFor(const std::vector<double>& reaches, const std::vector<double>& weights) {
  constexpr double kWidestRatio = 1e-4;
  const double leastReach = std::ranges::max(reaches) * kWidestRatio;
  const double leastWeight = std::max(std::ranges::max(weights) * kWidestRatio, 1e-30);
  std::vector<double> factors(reaches.size());
  for (std::size_t channel = 0; channel < factors.size(); ++channel)
    factors[channel] =
        std::sqrt(std::max(reaches[channel], leastReach) / std::max(weights[channel], leastWeight));
  const double largest = std::ranges::max(factors);
  // Powers of two change no float's digits.
  for (double& factor : factors) factor = std::exp2(std::round(std::log2(factor / largest)));
  return factors;
}

}  // namespace

NodeId sourceOfChannels(const Model& model, const FactTable& facts, ValueId tensor) {
  const Value* value = &model.value(tensor);
  const std::optional<std::int64_t> axis = channelAxisOf(model, facts, tensor);
  const auto takesFactors = [&](Use use) {
    const Node& reader = model.node(use.node);
    return use.inputIndex == 0 && reader.graph == Model::kMainGraph && !reader.is("ConvTranspose") &&
           weightAxesOf(model, facts, reader) && isOwnWeight(model, reader.input(1));
  };
  if (!axis || !value->producer || !value->outputOf.empty() || value->pinned ||
      !std::ranges::all_of(value->uses, takesFactors))
    return {};
  if (model.node(value->producer).is("Relu")) {
    value = &model.value(model.node(value->producer).input(0));
    if (!value->producer || value->uses.size() != 1 || !value->outputOf.empty() || value->pinned) return {};
  }
  const Node& source = model.node(value->producer);
  const auto weights = channelWeightsOf(model, facts, source, *axis);
  const bool isProduct = weightAxesOf(model, facts, source).has_value();
  const auto hasChannels = [&](const std::pair<ValueId, std::int64_t>& entry) {
    if (!isOwnWeight(model, entry.first)) return false;
    const Tensor& stored = model.value(entry.first).weight->tensor;
    return (stored.rank() == 1 || (isProduct && entry.first == source.input(1))) &&
           stored.shape()[entry.second] == channelCountOf(model, facts, tensor);
  };
  return !weights.empty() && std::ranges::all_of(weights, hasChannels) ? value->producer : NodeId();
}

std::vector<Equalization> equalizationsFor(const Model& model, const FactTable& facts,
                                           const Calibration& calibration) {
  constexpr double kUneven = 4;
  std::vector<Equalization> found;
  for (const ValueId id : model.graph().values) {
    const Value& value = model.value(id);
    const auto ranges = calibration.channelRanges.find(value.name);
    if (ranges == calibration.channelRanges.end() || !calibration.tensors.at(value.name).isFinite ||
        !sourceOfChannels(model, facts, id))
      continue;
    std::vector<double> reaches;
    for (const ValueRange& range : ranges->second) reaches.push_back(std::max(-range.low, range.high));
    std::vector<double> sorted = reaches;
    std::ranges::sort(sorted);
    if (sorted.back() <= kUneven * sorted[sorted.size() / 4]) continue;

    std::vector<double> weights(reaches.size());
    for (const Use use : value.uses) {
      const Node& reader = model.node(use.node);
      const Tensor& stored = *facts.of(reader.input(1)).constant;
      forEachWeight(stored, *weightAxesOf(model, facts, reader),
                    [&](std::int64_t at, std::int64_t /*filter*/, std::int64_t channel) {
                      weights[channel] =
                          std::max<double>(weights[channel], std::abs(stored.values<float>()[at]));
                    });
    }
    Equalization& one = found.emplace_back(Equalization{value.name, factorsFor(reaches, weights)});
    for (std::size_t channel = 0; channel < reaches.size(); ++channel) {
      one.range.low = std::min(one.range.low, ranges->second[channel].low / one.factors[channel]);
      one.range.high = std::max(one.range.high, ranges->second[channel].high / one.factors[channel]);
    }
  }
  return found;
}

bool equalize(Rewriter& graph, ValueId tensor, const Equalization& equalization) {
  const Model& model = graph.model();
  const FactTable& facts = graph.facts();
  const std::vector<double>& factors = equalization.factors;
  const NodeId source = sourceOfChannels(model, facts, tensor);
  if (!source || std::ssize(factors) != channelCountOf(model, facts, tensor)) return false;

  const auto copyOf = [&](ValueId id) {
    const Tensor& stored = *graph.constant(id);
    return Tensor::copyOf(stored.type(), stored.shape(), stored.bytes());
  };
  for (const auto& [id, axis] :
       channelWeightsOf(model, facts, model.node(source), *channelAxisOf(model, facts, tensor))) {
    const Tensor weights = copyOf(id);
    const AxisSplit split = splitAt(weights.shape(), axis);
    for (std::int64_t at = 0; float& weight : weights.writable<float>())
      weight = static_cast<float>(weight / factors[at++ / split.inner % split.size]);
    graph.setWeight(id, store(weights));
  }
  for (const Use use : model.value(tensor).uses) {
    const Node& reader = model.node(use.node);
    const Tensor weights = copyOf(reader.input(1));
    const std::span<float> values = weights.writable<float>();
    forEachWeight(weights, *weightAxesOf(model, facts, reader),
                  [&](std::int64_t at, std::int64_t /*filter*/, std::int64_t channel) {
                    values[at] = static_cast<float>(values[at] * factors[channel]);
                  });
    graph.setWeight(reader.input(1), store(weights));
  }
  graph.creditTo(source);
  return true;
}

}  // namespace gw
