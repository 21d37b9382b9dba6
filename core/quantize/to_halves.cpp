#include "core/quantize/conversion.h"
#include "core/tensor/convert.h"

namespace gw {

void convertToHalves(Conversion& conversion) {
  Rewriter& graph = conversion.graph;
  const auto castTo = [](ElementType type) {
    return std::vector<Attribute>{{"to", static_cast<std::int64_t>(type)}};
  };
  // Each float32 keeps its name and its meaning for as long as something reads it.
  std::unordered_map<ValueId, ValueId> halves;
  std::set<ValueId> computedInHalves;
  for (const ConvertibleLayer& layer : conversion.from.layers) {
    Node node = graph.node(layer.node);
    std::vector<std::size_t> operands = operandsOf(node, graph.facts());
    const auto isAtHand = [&](std::size_t input) {
      return computedInHalves.contains(node.inputs[input]) || conversion.constant(node.inputs[input]);
    };
    if (!conversion.chosen.contains(layer.name) ||
        (layer.role == ConvertibleLayer::Role::Follower && !std::ranges::all_of(operands, isAtHand)))
      continue;
    // Their bounds and fillers must have the type of the data.
    for (std::size_t input = 1; (node.is("Clip") || node.is("Pad")) && input < node.inputs.size(); ++input) {
      if (graph.typeOf(node.inputs[input]) == ElementType::Float32) operands.push_back(input);
    }
    for (const std::size_t input : operands) {
      const ValueId id = node.inputs[input];
      const std::string name = graph.value(id).name + "_float16";
      ValueId& half = halves[id];
      if (const Tensor* stored = half ? nullptr : conversion.constant(id))
        half = graph.addWeight(Model::kMainGraph, name, convert(*stored, ElementType::Float16));
      if (!half) half = conversion.add(layer.node, "Cast", {id}, name, castTo(ElementType::Float16));
      node.inputs[input] = half;
    }
    std::vector<ValueId> results;
    for (ValueId& output : node.outputs) {
      if (graph.typeOf(output) != ElementType::Float32) continue;
      results.push_back(output);
      output = halves[results.back()] =
          graph.addValue(Model::kMainGraph, graph.value(output).name + "_float16");
    }
    graph.creditTo(graph.replace(layer.node, std::move(node)));
    for (const ValueId result : results) {
      computedInHalves.insert(result);
      if (graph.value(result).isUsed())
        conversion.add(layer.node, "Cast", {halves[result]}, {}, castTo(ElementType::Float32), result);
    }
    graph.removeOrphansOf(layer.node);
    conversion.commit(conversionRuleOf(Precision::Float16), {layer.node});
  }
}

}  // namespace gw
