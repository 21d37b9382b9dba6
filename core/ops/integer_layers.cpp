#include "core/ops/integer_layers.h"

#include <unordered_set>

#include "core/graph/traversal.h"

namespace gw {
namespace {

bool convertsIntegers(const Node& node, std::string_view opType) {
  return node.opType == opType && (node.isStandard() || node.domain == "com.microsoft") && node.input(0) &&
         node.output(0);
}

bool isEightBits(ElementType type) {
  return type == ElementType::Int8 || type == ElementType::UInt8;
}

bool isStored(const Model& model, ValueId id) {
  const Value& value = model.value(id);
  return value.weight || (value.producer && model.node(value.producer).is("Constant"));
}

class LayerFinder {
 public:
  LayerFinder(const Model& model, const FactTable& facts) : model_(model), facts_(facts) {}

  /// A bias has 32 bits.
  bool isDequantized(ValueId id) const {
    const NodeId producer = id ? model_.value(id).producer : NodeId();
    if (!producer || !convertsIntegers(model_.node(producer), "DequantizeLinear") ||
        !hasFixedParameters(model_, facts_, model_.node(producer)))
      return false;
    const ValueId source = model_.node(producer).input(0);
    return isEightBits(facts_.of(source).type) ||
           (facts_.of(source).type == ElementType::Int32 && isStored(model_, source));
  }

  std::optional<QuantizedLayer> endingIn(NodeId quantize) const {
    const Node& last = model_.node(quantize);
    if (!convertsIntegers(last, "QuantizeLinear") || !hasFixedParameters(model_, facts_, last) ||
        !isEightBits(facts_.of(last.output(0)).type))
      return std::nullopt;
    QuantizedLayer found{.quantize = quantize};
    ValueId value = last.input(0);
    if (const NodeId clamp = soleSourceOf(value); clamp && model_.node(clamp).isAmong({"Relu", "Clip"}) &&
                                                  hasFixedParameters(model_, facts_, model_.node(clamp))) {
      found.activation = clamp;
      value = model_.node(clamp).input(0);
    }
    if (isDequantized(value)) return found;
    found.layer = soleSourceOf(value);
    return found.layer && runsOnIntegers(model_.node(found.layer)) ? std::optional(found) : std::nullopt;
  }

  /// Runtimes have matrix products of integers that give floats, so these need no QuantizeLinear.
  bool multipliesIntegers(const Node& node) const {
    return node.isAmong({"Gemm", "MatMul"}) && runsOnIntegers(node);
  }

 private:
  /// The producer of a value that has one reader, and no other result.
  NodeId soleSourceOf(ValueId id) const {
    if (!id) return {};
    const Value& value = model_.value(id);
    const bool isInner = value.producer && value.uses.size() == 1 && value.outputOf.empty() && !value.pinned;
    return isInner && model_.node(value.producer).outputs.size() == 1 ? value.producer : NodeId();
  }

  bool runsOnIntegers(const Node& node) const {
    const std::optional<LayerRole> role = integerRoleOf(node);
    if (!role ||
        (role == LayerRole::Product && (!isDequantized(node.input(0)) || !isDequantized(node.input(1)))))
      return false;
    const auto isAtHand = [&](ValueId id) {
      return !id || isDequantized(id) || isStored(model_, id) || facts_.of(id).type == ElementType::Int64;
    };
    return std::ranges::all_of(node.inputs, isAtHand) &&
           std::ranges::any_of(node.inputs, [&](ValueId id) { return isDequantized(id); });
  }

  const Model& model_;
  const FactTable& facts_;
};

}  // namespace

std::optional<LayerRole> integerRoleOf(const Node& node) {
  if (node.isAmong({"Conv", "ConvTranspose", "Gemm", "MatMul"})) return LayerRole::Product;
  if (node.isAmong({"Add", "Sub", "Mul", "Concat", "AveragePool", "GlobalAveragePool", "ReduceMean",
                    "Sigmoid", "Tanh", "LeakyRelu", "HardSwish", "HardSigmoid", "Softmax"}))
    return LayerRole::Between;
  if (node.isAmong({"MaxPool", "GlobalMaxPool", "Resize", "Pad", "Slice", "Gather", "Transpose", "Reshape",
                    "Flatten", "Squeeze", "Unsqueeze"}))
    return LayerRole::Follower;
  return std::nullopt;
}

bool hasFixedParameters(const Model& model, const FactTable& facts, const Node& node) {
  return !node.inputs.empty() && std::all_of(node.inputs.begin() + 1, node.inputs.end(), [&](ValueId id) {
    return !id || isStored(model, id) || facts.of(id).constant;
  });
}

std::vector<QuantizedLayer> quantizedLayersOf(const Model& model, const FactTable& facts) {
  const LayerFinder finder(model, facts);
  std::vector<QuantizedLayer> layers;
  for (const NodeId id : sortedNodes(model)) {
    if (const std::optional<QuantizedLayer> layer = finder.endingIn(id)) layers.push_back(*layer);
  }
  return layers;
}

std::vector<ValueId> valuesWithinIntegerSteps(const Model& model, const FactTable& facts) {
  const LayerFinder finder(model, facts);
  std::vector<ValueId> values;
  std::unordered_set<NodeId> members;
  for (const QuantizedLayer& layer : quantizedLayersOf(model, facts)) {
    for (const NodeId id : {layer.layer, layer.activation}) {
      if (id) values.push_back(model.node(id).output(0));
    }
    members.insert({layer.layer, layer.activation, layer.quantize});
  }

  for (const ValueId id : model.graph().values) {
    const Value& value = model.value(id);
    if (!value.producer || !value.outputOf.empty() || value.uses.empty()) continue;
    const Node& producer = model.node(value.producer);
    const bool isQuantizedWeight =
        convertsIntegers(producer, "QuantizeLinear") && isStored(model, producer.input(0));
    const auto readsIntegers = [&](Use use) {
      return members.contains(use.node) ||
             (isStored(model, producer.input(0)) && finder.multipliesIntegers(model.node(use.node)));
    };
    if ((isQuantizedWeight && !members.empty()) ||
        (finder.isDequantized(id) && std::ranges::all_of(value.uses, readsIntegers)))
      values.push_back(id);
  }
  return values;
}

}  // namespace gw
