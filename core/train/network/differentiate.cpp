#include "core/train/network/differentiate.h"

#include <unordered_map>
#include <unordered_set>

#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "core/ops/gradients/rules.h"

namespace gw {
namespace {

using ValueSet = std::unordered_set<ValueId>;

const GradientRule* ruleOf(const Model& model, const Node& node) {
  const OperatorDefinition* definition = operatorOf(model, node).definition;
  return definition && definition->gradient.apply ? &definition->gradient : nullptr;
}

/// Integers such as sizes and indices end the trail. Quantized ones do not, so that they are reported.
ValueSet valuesVaryingWith(const Tape& tape, const std::vector<NodeId>& order,
                           const std::vector<ValueId>& sources) {
  ValueSet varying(sources.begin(), sources.end());
  for (const NodeId id : order) {
    const Node& node = tape.model().node(id);
    if (std::ranges::none_of(dependencies(tape.model(), node),
                             [&](ValueId input) { return varying.contains(input); }))
      continue;
    const bool isQuantized = operatorOf(tape.model(), node).isA(classes::kQuantization);
    for (const ValueId output : node.outputs) {
      const ElementType type = tape.facts().of(output).type;
      if (output && (isQuantized || (!isInteger(type) && type != ElementType::Bool))) varying.insert(output);
    }
  }
  return varying;
}

/// The nodes between the sources and the result, last first.
std::vector<NodeId> nodesOnTheWay(const Model& model, std::vector<NodeId> order, const ValueSet& varying,
                                  ValueId result) {
  ValueSet reached;
  if (varying.contains(result)) reached.insert(result);
  std::vector<NodeId> path;
  std::map<std::string, NodeId> missing;
  std::ranges::reverse(order);
  for (const NodeId id : order) {
    const Node& node = model.node(id);
    const auto isReached = [&](ValueId output) { return reached.contains(output); };
    if (std::ranges::none_of(node.outputs, isReached)) continue;
    path.push_back(id);
    const GradientRule* rule = ruleOf(model, node);
    if (!rule) missing[node.opType] = id;
    if (rule && !rule->coversAllOutputs &&
        std::any_of(node.outputs.begin() + 1, node.outputs.end(), isReached))
      missing["the further outputs of " + node.opType] = id;
    for (int input = 0; rule && input < std::ssize(node.inputs); ++input) {
      if (input >= rule->inputs && varying.contains(node.inputs[input]))
        missing[fmt::format("input {} of {}", input + 1, node.opType)] = id;
    }
    for (const ValueId input : dependencies(model, node)) {
      if (varying.contains(input)) reached.insert(input);
    }
  }
  if (!missing.empty()) {
    failUnsupported(
        "there is no gradient for {}; the layers after that can be trained if those before are frozen",
        join(missing, ", ", [&](const auto& entry) {
          return fmt::format("{} (at '{}')", entry.first, model.labelOf(entry.second));
        }));
  }
  return path;
}

std::string backwardScopeOf(const Model& model, NodeId id) {
  const std::string& label = model.labelOf(id);
  return label.starts_with('/') ? "/backward" + label : "/backward/" + label;
}

}  // namespace

std::vector<ValueId> differentiate(Tape& tape, ValueId result, ValueId resultGradient,
                                   const std::vector<ValueId>& sources) {
  const Model& model = tape.model();
  const std::vector<NodeId> order = sortedNodes(model);
  const ValueSet varying = valuesVaryingWith(tape, order, sources);
  std::unordered_map<ValueId, ValueId> gradients{{result, resultGradient}};
  const auto gradientsOf = [&](std::vector<ValueId> values) {
    for (ValueId& value : values) value = gradients[value];
    return values;
  };
  for (const NodeId id : nodesOnTheWay(model, order, varying, result)) {
    const Node& node = model.node(id);
    const std::vector<ValueId> outputGradients = gradientsOf(node.outputs);
    if (std::ranges::count(outputGradients, ValueId()) == std::ssize(outputGradients)) continue;
    const std::vector<const Facts*> inputs = tape.facts().inputsOf(node);
    const Call call(node, operatorOf(model, node), inputs);
    tape.setScope(backwardScopeOf(model, id));
    for (int input = 0; input < call.inputCount(); ++input) {
      if (!varying.contains(node.inputs[input])) continue;
      const ValueId share =
          explainFailure([&] { return "the gradient of " + model.describe(id); },
                         [&] {
                           const Backward backward{tape, call, outputGradients, input};
                           const ValueId broadcast = ruleOf(model, node)->apply(backward);
                           return broadcast ? tape.sumTo(broadcast, backward.wantedShape()) : broadcast;
                         });
      ValueId& sum = gradients[node.inputs[input]];
      if (share) sum = sum ? tape.add("Add", {sum, share}) : share;
    }
  }
  return gradientsOf(sources);
}

}  // namespace gw
