#include "core/ops/layer_steps.h"

#include <unordered_set>

#include "core/graph/traversal.h"
#include "core/ops/integer_layers.h"
#include "core/ops/registry.h"

namespace gw {
namespace {

std::unordered_set<ValueId> storedValuesOf(const Model& model, const FactTable& facts,
                                           const std::vector<NodeId>& order) {
  std::unordered_set<ValueId> stored;
  for (const ValueId id : model.graph().values) {
    if (model.value(id).weight || facts.of(id).constant) stored.insert(id);
  }
  for (const NodeId id : order) {
    const Node& node = model.node(id);
    const BoundOperator op = operatorOf(model, node);
    const bool isPlain = op.definition && !op.isA(classes::kRandom) && node.subgraphs().empty();
    if (isPlain &&
        std::ranges::all_of(node.inputs, [&](ValueId input) { return !input || stored.contains(input); }))
      stored.insert(node.outputs.begin(), node.outputs.end());
  }
  return stored;
}

/// The Relu or Clip that alone reads a layer's floats.
NodeId activationOf(const Model& model, const FactTable& facts, const Node& node) {
  const bool takesOne = operatorOf(model, node).isA(classes::kConvolution) ||
                        operatorOf(model, node).isA(classes::kMatrixProduct) || node.is("Add") ||
                        node.is("Mul");
  if (!takesOne || node.outputs.size() != 1 || facts.of(node.output(0)).type != ElementType::Float32)
    return {};
  const Value& result = model.value(node.output(0));
  if (result.uses.size() != 1 || !result.outputOf.empty() || result.pinned) return {};
  const Node& reader = model.node(result.uses.front().node);
  const bool clamps = (reader.is("Relu") || reader.is("Clip")) && hasFixedParameters(model, facts, reader);
  return clamps && reader.graph == Model::kMainGraph && reader.output(0) ? result.uses.front().node
                                                                         : NodeId();
}

}  // namespace

std::vector<LayerStep> layerStepsOf(const Model& model, const FactTable& facts,
                                    const std::vector<NodeId>& order) {
  const std::unordered_set<ValueId> stored = storedValuesOf(model, facts, order);
  const std::vector<ValueId> within = valuesWithinIntegerSteps(model, facts);
  const std::unordered_set<ValueId> unheld(within.begin(), within.end());
  std::unordered_map<NodeId, QuantizedLayer> integers;
  for (const QuantizedLayer& layer : quantizedLayersOf(model, facts))
    integers[layer.layer ? layer.layer : (layer.activation ? layer.activation : layer.quantize)] = layer;

  std::vector<LayerStep> steps;
  std::unordered_set<NodeId> takenIn;
  for (const NodeId id : order) {
    const Node& node = model.node(id);
    const auto integer = integers.find(id);
    const bool isInteger = integer != integers.end();
    if (takenIn.contains(id) || stored.contains(node.firstOutput()) ||
        (!isInteger && unheld.contains(node.output(0))))
      continue;
    LayerStep& step = steps.emplace_back(
        LayerStep{id, isInteger ? integer->second.activation : activationOf(model, facts, node)});
    if (isInteger && integer->second.quantize != id) step.quantize = integer->second.quantize;
    if (step.activation == id) step.activation = {};
    takenIn.insert({step.activation, step.quantize});
    step.results = model.node(step.lastNode()).outputs;
    std::vector<ValueId> inputs = node.inputs;
    std::ranges::copy(capturedValues(model, node), std::back_inserter(inputs));
    for (const ValueId input : inputs) {
      const NodeId producer = input && isInteger ? model.value(input).producer : NodeId();
      const bool isDequantized = producer && model.node(producer).opType == "DequantizeLinear";
      step.operands.push_back({isDequantized ? model.node(producer).input(0) : input,
                               isDequantized ? producer : NodeId(), input && stored.contains(input)});
    }
  }
  return steps;
}

}  // namespace gw
