#include <cmath>
#include <ranges>
#include <unordered_set>

#include "core/ops/integer_ports.h"
#include "core/quantize/conversion.h"
#include "core/quantize/weights.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

/// The range is widened to zero, which padding must be able to hold exactly.
Quantization quantizationFor(ValueRange range) {
  const double low = std::min(range.low, 0.0);
  const double width = std::max(range.high, 0.0) - low;
  if (width < 1e-15) return {};
  const auto scale = static_cast<float>(width / 255);
  return {scale, static_cast<std::int32_t>(std::clamp(std::round(-128 - low / scale), -128.0, 127.0))};
}

/// Writes each layer between DequantizeLinear and QuantizeLinear. A tensor keeps its name, as the floats that
/// its integers stand for.
class IntegerConverter {
 public:
  explicit IntegerConverter(Conversion& conversion)
      : conversion_(conversion),
        graph_(conversion.graph),
        original_(conversion.from.raised.model),
        hasIntegerPorts_(conversion.from.settings.hasIntegerPorts) {}

  void run() {
    findWanted();
    for (const ConvertibleLayer& layer : conversion_.from.layers) {
      const ValueId first = graph_.node(layer.node).input(0);
      const bool isPort = hasIntegerPorts_ && graph_.value(first).isInput;
      // A pool is exact in integers, and spares its larger input being held as floats.
      const bool follows = (wanted_.contains(layer.result) || graph_.node(layer.node).is("MaxPool")) &&
                           (isPort || (held_.contains(first) && held_.at(first).floats == first));
      if (conversion_.chosen.contains(layer.name) &&
          (follows || layer.role != ConvertibleLayer::Role::Follower))
        convertLayer(layer);
    }
    if (!hasIntegerPorts_) return;
    convertInputs();
    convertOutputs();
    conversion_.commit("Take and give integers", {});
  }

 private:
  struct Held {
    Quantization how;
    ValueId scale;
    ValueId zero;
    ValueId integers;
    ValueId floats;
  };

  void findWanted() {
    for (const Port& port : hasIntegerPorts_ ? original_.graph().outputs : std::vector<Port>())
      wanted_.insert(port.value);
    const std::vector<ConvertibleLayer>& layers = conversion_.from.layers;
    for (const ConvertibleLayer& layer : std::views::reverse(layers)) {
      const std::vector<ValueId>& inputs = original_.node(layer.node).inputs;
      if (conversion_.chosen.contains(layer.name) &&
          (wanted_.contains(layer.result) || layer.role != ConvertibleLayer::Role::Follower))
        wanted_.insert(inputs.begin(), inputs.end());
    }
  }

  const std::string& nameOf(ValueId id) const { return original_.value(id).name; }

  Quantization calibrated(ValueId id) const {
    if (const auto found = conversion_.equalized.find(nameOf(id)); found != conversion_.equalized.end())
      return quantizationFor(found->second->range);
    const auto found = conversion_.study.tensors.find(nameOf(id));
    if (found == conversion_.study.tensors.end()) fail("the calibration has no range for '{}'", nameOf(id));
    return quantizationFor(found->second.chosen);
  }

  Held parametersFor(ValueId id, const Quantization& how) {
    return {how, graph_.addWeight(Model::kMainGraph, nameOf(id) + "_scale", Tensor::scalar(how.scale)),
            graph_.addWeight(Model::kMainGraph, nameOf(id) + "_zero_point",
                             Tensor::scalar(static_cast<std::int8_t>(how.zero)))};
  }

  /// For a tensor that nothing has written as integers, they are made now.
  const Held& heldFor(ValueId id, NodeId reader) {
    if (held_.contains(id)) return held_.at(id);
    Held held;
    if (const Tensor* stored = conversion_.constant(id)) {
      const auto [low, high] = std::ranges::minmax(stored->values<float>());
      held = parametersFor(id, quantizationFor({low, high}));
      const Tensor integers = Tensor::allocate(ElementType::Int8, stored->shape());
      std::ranges::transform(stored->values<float>(), integers.writable<std::int8_t>().begin(),
                             [&](float value) { return static_cast<std::int8_t>(held.how.quantize(value)); });
      held.integers = graph_.addWeight(Model::kMainGraph, nameOf(id) + "_quantized", integers);
    } else {
      held = parametersFor(id, calibrated(id));
      held.integers =
          conversion_.add(reader, "QuantizeLinear", {id, held.scale, held.zero}, nameOf(id) + "_quantized");
    }
    held.floats = conversion_.add(reader, "DequantizeLinear", {held.integers, held.scale, held.zero},
                                  nameOf(id) + "_dequantized");
    return held_[id] = held;
  }

  /// Rounding the weights moves each filter's mean result by an amount that the bias can take back.
  void correctBias(std::vector<double>& bias, const Node& node, const WeightAxes& axes,
                   const ScaledWeights& scaled) const {
    const Tensor& weights = *conversion_.constant(node.input(1));
    std::vector<double> means = conversion_.study.tensors.at(nameOf(node.input(0))).channelMeans;
    if (std::ssize(means) != weights.shape()[axes.depth] * axes.groups) return;
    if (const auto found = conversion_.equalized.find(nameOf(node.input(0)));
        found != conversion_.equalized.end())
      std::ranges::transform(means, found->second->factors, means.begin(), std::divides());
    bias.resize(scaled.scales.count());
    const auto [exact, integers, scales] = std::tuple(
        weights.values<float>(), scaled.integers.values<std::int8_t>(), scaled.scales.values<float>());
    forEachWeight(weights, axes,
                  [&, exact = exact, integers = integers, scales = scales](
                      std::int64_t at, std::int64_t filter, std::int64_t channel) {
                    bias[filter] -=
                        (static_cast<float>(integers[at]) * scales[filter] - exact[at]) * means[channel];
                  });
  }

  void convertWeightsOf(Node& node, NodeId id, const WeightAxes& axes, double inputScale) {
    // With its bias, a sum must stay within 32 bits.
    constexpr double kLargestBias = 1 << 29;
    const Tensor& weights = *conversion_.constant(node.input(1));
    const auto filters = static_cast<std::size_t>(weights.shape()[axes.filters]);
    std::vector<double> bias =
        node.input(2) ? toVector<double>(*conversion_.constant(node.input(2))) : std::vector<double>();
    std::vector<double> leastScales(filters);
    for (std::size_t at = 0; at < bias.size(); ++at)
      leastScales[at % filters] =
          std::max(leastScales[at % filters], std::abs(bias[at]) / inputScale / kLargestBias);
    const ScaledWeights scaled = scaledByChannel(weights, axes.filters, leastScales);
    if (conversion_.study.correctsBiases && (node.is("Conv") || node.is("Gemm")))
      correctBias(bias, node, axes, scaled);

    const std::string biasName = node.input(2) ? nameOf(node.input(2)) : nameOf(node.input(1)) + "_bias";
    auto& [scales, dequantized] = sharedWeights_[{node.input(1), axes.filters}];
    if (!dequantized || scales != scaled.scales)
      dequantized = conversion_.addDequantized(id, nameOf(node.input(1)), scaled.integers,
                                               scales = scaled.scales, true, {{"axis", axes.filters}});
    node.inputs[1] = dequantized;
    if (bias.empty()) return;
    std::vector<float> biasScales(bias.size());
    for (std::size_t at = 0; at < bias.size(); ++at) {
      biasScales[at] = static_cast<float>(inputScale) * scaled.scales.values<float>()[at % filters];
      bias[at] = std::round(bias[at] / biasScales[at]);
    }
    node.inputs.resize(3);
    node.inputs[2] = conversion_.addDequantized(id, biasName, convert(Tensor::list(bias), ElementType::Int32),
                                                Tensor::list(biasScales), false, {{"axis", std::int64_t{0}}});
  }

  /// Whether the integers end where the Relu or the Clip would cut, so that it changes nothing.
  bool isImpliedBy(const Quantization& how, const Node& clamp) const {
    const auto boundAt = [&](std::size_t input, double usual) {
      return clamp.input(input) ? toScalar(*conversion_.constant(clamp.input(input))) : usual;
    };
    return how.quantize(clamp.is("Relu") ? 0 : boundAt(1, -HUGE_VAL)) == how.least() &&
           how.quantize(boundAt(2, HUGE_VAL)) == how.greatest();
  }

  void convertLayer(const ConvertibleLayer& layer) {
    const Node& old = graph_.node(layer.node);
    Node node = old;
    const std::optional<WeightAxes> axes = layer.role == ConvertibleLayer::Role::Product
                                               ? weightAxesOf(original_, graph_.facts(), old)
                                               : std::nullopt;
    if (axes) convertWeightsOf(node, layer.node, *axes, heldFor(old.input(0), layer.node).how.scale);
    for (const std::size_t input : axes ? std::vector<std::size_t>{0} : operandsOf(old, graph_.facts()))
      node.inputs[input] = heldFor(old.inputs[input], layer.node).floats;

    // Runtimes have matrix products that give floats, which spares a rounding where floats are read anyway.
    const bool givesFloats = (old.is("Gemm") || old.is("MatMul")) && !hasIntegerPorts_ &&
                             !wanted_.contains(layer.result) && graph_.value(layer.result).outputOf.empty();
    if (!givesFloats) node.outputs = {graph_.addValue(Model::kMainGraph, layer.name + "_float")};
    ValueId last = node.outputs[0];
    graph_.creditTo(graph_.replace(layer.node, std::move(node)));
    if (!givesFloats) {
      Held held = layer.role == ConvertibleLayer::Role::Follower
                      ? held_.at(old.input(0))
                      : parametersFor(layer.result, calibrated(layer.result));
      if (layer.activation) last = takeIn(layer.activation, last, held.how);
      held.integers = conversion_.add(layer.node, "QuantizeLinear", {last, held.scale, held.zero},
                                      nameOf(layer.result) + "_quantized");
      held.floats = conversion_.add(layer.node, "DequantizeLinear", {held.integers, held.scale, held.zero},
                                    {}, {}, layer.result);
      held_[layer.result] = held;
    }
    graph_.removeOrphansOf(layer.node);
    conversion_.commit(conversionRuleOf(Precision::Int8), {layer.node});
  }

  ValueId takeIn(NodeId activation, ValueId input, const Quantization& how) {
    Node clamp = graph_.node(activation);
    if (isImpliedBy(how, clamp)) {
      graph_.remove(activation);
      graph_.removeOrphansOf(activation);
      return input;
    }
    clamp.inputs[0] = input;
    clamp.outputs = {graph_.addValue(Model::kMainGraph, nameOf(clamp.outputs[0]) + "_float")};
    return graph_.node(graph_.replace(activation, std::move(clamp))).output(0);
  }

  /// The integers take the place and the name of the floats.
  void handOver(Port& port, ValueId integers) {
    const std::string name = graph_.value(port.value).name;
    graph_.rename(port.value, graph_.value(graph_.addValue(Model::kMainGraph, name + "_float")).name);
    graph_.rename(integers, name);
    port.value = integers;
    port.declared.element = ElementType::Int8;
  }

  bool isFloatPort(const Port& port) const {
    const Value& value = graph_.value(port.value);
    return port.declared.element == ElementType::Float32 && !value.weight && !value.pinned &&
           !conversion_.constant(port.value);
  }

  void convertInputs() {
    std::vector<Port> ports = original_.graph().inputs;
    graph_.removePorts(PortSide::Input);
    for (Port& port : ports) {
      const ValueId floats = port.value;
      const Value& value = graph_.value(floats);
      if (isFloatPort(port) && !value.uses.empty() && value.outputOf.empty()) {
        const NodeId reader = original_.value(floats).uses.front().node;
        const Held held = heldFor(floats, original_.node(reader).graph == Model::kMainGraph
                                              ? reader
                                              : conversion_.from.layers.front().node);
        graph_.remove(graph_.value(held.integers).producer);
        graph_.replaceUses(floats, held.floats);
        handOver(port, held.integers);
      }
      graph_.addPort(PortSide::Input, port);
    }
  }

  void convertOutputs() {
    std::vector<Port> ports = original_.graph().outputs;
    std::vector<NodeId> dequantizing;
    for (Port& port : ports) {
      const NodeId producer = original_.value(port.value).producer;
      if (!isFloatPort(port) || !producer || original_.value(port.value).outputOf.size() > 1) continue;
      const Held held = heldFor(port.value, producer);
      dequantizing.push_back(graph_.value(held.floats).producer);
      handOver(port, held.integers);
    }
    graph_.removePorts(PortSide::Output);
    for (const Port& port : ports) graph_.addPort(PortSide::Output, port);
    for (const NodeId id : dequantizing) {
      if (!graph_.value(graph_.node(id).output(0)).isUsed()) graph_.remove(id);
    }
  }

  Conversion& conversion_;
  Rewriter& graph_;
  const Model& original_;
  bool hasIntegerPorts_;
  /// The tensors that something will read as integers.
  std::unordered_set<ValueId> wanted_;
  std::unordered_map<ValueId, Held> held_;
  /// By weights and axis: their latest scales, and what dequantizes them.
  std::map<std::pair<ValueId, std::int64_t>, std::pair<Tensor, ValueId>> sharedWeights_;
};

}  // namespace

void convertToIntegers(Conversion& conversion) {
  IntegerConverter(conversion).run();
}

}  // namespace gw
