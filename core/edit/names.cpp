#include "core/edit/names.h"

#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "core/ops/registry.h"

namespace gw {
namespace {

using Type = EditParameter::Type;

[[noreturn]] void failForLack(const Model& model, const char* noun, Type type, std::string_view name) {
  const std::vector<std::string> nearest = nearestNames(name, namesFor(model, type));
  failUsage("the model has no {} '{}'{}", noun, name,
            nearest.empty() ? "" : "; the nearest names are " + join(nearest, ", "));
}

std::vector<ValueId> definedValues(const Model& model) {
  std::vector<ValueId> values;
  for (const GraphId graph : graphsWithin(model))
    std::ranges::copy_if(model.graph(graph).values, std::back_inserter(values),
                         [&](ValueId id) { return model.value(id).isDefined(); });
  return values;
}

std::vector<NodeId> nodesCalled(const Model& model, std::string_view name) {
  std::vector<NodeId> found;
  forEachNode(model, Model::kMainGraph, [&](NodeId id) {
    if (!name.empty() && model.node(id).name == name) found.push_back(id);
  });
  return found;
}

std::vector<std::string> operatorsAt(std::int64_t opset) {
  std::set<std::string> names;
  for (const OperatorDefinition* definition : OperatorRegistry::standard().all()) {
    const BoundOperator op = OperatorRegistry::standard().bind(definition->domain, definition->name, opset);
    if (definition->domain.empty() && op.definition == definition && !definition->isRuntimeSpecific &&
        !op.isA(classes::kControlFlow) && definition->requiredInputs > 0)
      names.emplace(definition->name);
  }
  return {names.begin(), names.end()};
}

}  // namespace

std::vector<std::string> namesFor(const Model& model, Type type) {
  if (type == Type::ChannelOrder) return {"RGB", "BGR"};
  if (type == Type::ElementType)
    return {"float32", "float16", "float64", "bfloat16", "int64", "int32", "int16", "int8", "uint8", "bool"};
  if (type == Type::Operator) return operatorsAt(versionOf(model.header().opsets, "").value_or(0));
  std::vector<std::string> names;
  const auto addPorts = [&](PortSide side) {
    for (const Port& port : model.graph().ports(side)) names.push_back(model.value(port.value).name);
  };
  if (type == Type::Input || type == Type::Port) addPorts(PortSide::Input);
  if (type == Type::Output || type == Type::Port) addPorts(PortSide::Output);
  if (type == Type::Node)
    forEachNode(model, Model::kMainGraph, [&](NodeId id) { names.push_back(model.labelOf(id)); });
  if (type == Type::Tensor)
    std::ranges::transform(definedValues(model), std::back_inserter(names),
                           [&](ValueId id) { return model.value(id).name; });
  return names;
}

ValueId findTensor(const Model& model, std::string_view name) {
  const std::vector<ValueId> values = definedValues(model);
  const auto found = std::ranges::find_if(values, [&](ValueId id) { return model.value(id).name == name; });
  return found == values.end() ? ValueId() : *found;
}

ValueId tensorNamed(const Model& model, std::string_view name) {
  const ValueId id = findTensor(model, name);
  if (!id) failForLack(model, "tensor", Type::Tensor, name);
  const auto isNamesake = [&](ValueId other) { return other != id && model.value(other).name == name; };
  if (model.value(id).graph != Model::kMainGraph && std::ranges::any_of(definedValues(model), isNamesake))
    failUsage("several subgraphs have a tensor '{}'", name);
  return id;
}

NodeId nodeNamed(const Model& model, std::string_view name) {
  const std::vector<NodeId> called = nodesCalled(model, name);
  if (called.size() == 1) return called.front();
  if (const ValueId result = findTensor(model, name); result && model.value(result).producer)
    return model.value(tensorNamed(model, name)).producer;
  if (!called.empty())
    failUsage("{} nodes are called '{}'; name the result of the one that is meant", called.size(), name);
  failForLack(model, "node", Type::Node, name);
}

std::size_t portNamed(const Model& model, PortSide side, std::string_view name) {
  const std::vector<Port>& ports = model.graph().ports(side);
  const auto found =
      std::ranges::find_if(ports, [&](const Port& port) { return model.value(port.value).name == name; });
  const bool isInput = side == PortSide::Input;
  if (found == ports.end())
    failForLack(model, isInput ? "input" : "output", isInput ? Type::Input : Type::Output, name);
  return found - ports.begin();
}

std::string referenceTo(const Model& model, NodeId id) {
  const Node& node = model.node(id);
  return nodesCalled(model, node.name).size() == 1 || !node.firstOutput()
             ? node.name
             : model.value(node.firstOutput()).name;
}

}  // namespace gw
