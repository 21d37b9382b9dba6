#include "core/train/network/rotary_constants.h"

#include <cmath>
#include <map>
#include <unordered_set>

#include "core/graph/traversal.h"

namespace gw {
namespace {

bool readsOnlyShape(const Node& node) {
  return node.is("Shape") || node.is("Size");
}

bool holdsFloats(const Value& value) {
  return value.weight && value.weight->tensor.type() == ElementType::Float32;
}

/// An input of integers may be positions, until it picks the rows of a table.
std::unordered_set<ValueId> valuesFromData(const Model& model, const std::vector<NodeId>& order) {
  std::unordered_set<ValueId> fromData;
  for (const Port& port : model.graph().inputs) {
    if (!model.value(port.value).weight && isFloating(port.declared.element)) fromData.insert(port.value);
  }
  for (const NodeId id : order) {
    const Node& node = model.node(id);
    const bool looksUp = node.is("Gather") && node.input(0) && holdsFloats(model.value(node.input(0)));
    if (looksUp ||
        (!readsOnlyShape(node) && std::ranges::any_of(dependencies(model, node), [&](ValueId input) {
          return fromData.contains(input);
        })))
      fromData.insert(node.outputs.begin(), node.outputs.end());
  }
  return fromData;
}

/// Those that reach the data or an output other than through a Sin or a Cos.
std::unordered_set<ValueId> valuesBesideAngles(const Model& model) {
  std::vector<NodeId> order = sortedNodes(model);
  std::unordered_set<ValueId> reaching = valuesFromData(model, order);
  const std::unordered_set<ValueId> fromData = reaching;
  for (const Port& port : model.graph().outputs) reaching.insert(port.value);
  std::ranges::reverse(order);
  for (const NodeId id : order) {
    const Node& node = model.node(id);
    const bool endsAngle = (node.is("Sin") || node.is("Cos")) && !fromData.contains(node.output(0));
    if (endsAngle || readsOnlyShape(node) || std::ranges::none_of(node.outputs, [&](ValueId output) {
          return output && reaching.contains(output);
        }))
      continue;
    for (const ValueId input : dependencies(model, node)) reaching.insert(input);
  }
  return reaching;
}

/// The ones and zeros that a norm starts from are none.
bool areCosinesAndSines(std::span<const float> a, std::span<const float> b) {
  return std::ranges::equal(a, b, [](float x, float y) { return std::abs(x * x + y * y - 1) < 2e-3F; }) &&
         std::ranges::any_of(a, [](float x) { return std::abs(x) > 0.1F && std::abs(x) < 0.9F; });
}

}  // namespace

std::set<ValueId> rotaryConstantsOf(const Model& model) {
  const std::unordered_set<ValueId> beside = valuesBesideAngles(model);
  std::set<ValueId> constants;
  std::map<Shape, std::vector<ValueId>> byShape;
  for (const ValueId id : model.graph().values) {
    if (!holdsFloats(model.value(id))) continue;
    if (!beside.contains(id)) constants.insert(id);
    const Tensor& table = model.value(id).weight->tensor;
    if (table.count() < 8) continue;
    for (const ValueId other : byShape[table.shape()]) {
      if (areCosinesAndSines(table.values<float>(), model.value(other).weight->tensor.values<float>()))
        constants.insert({id, other});
    }
    byShape[table.shape()].push_back(id);
  }
  return constants;
}

}  // namespace gw
