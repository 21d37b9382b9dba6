#include "core/edit/last_layer.h"

#include "core/base/text.h"
#include "core/edit/kinds.h"
#include "core/edit/size_repair.h"
#include "core/graph/traversal.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

/// Those that follow from weights alone.
std::set<ValueId> fixedValuesOf(const Model& model) {
  std::set<ValueId> fixed;
  const auto isFixed = [&](ValueId id) { return fixed.contains(id); };
  std::ranges::copy_if(model.graph().values, std::inserter(fixed, fixed.end()),
                       [&](ValueId id) { return model.value(id).weight != nullptr; });
  for (const NodeId id : sortedNodes(model)) {
    if (std::ranges::all_of(dependencies(model, model.node(id)), isFixed))
      fixed.insert(model.node(id).outputs.begin(), model.node(id).outputs.end());
  }
  return fixed;
}

/// The nearest before the first output, with nothing that has weights of its own between them.
NodeId lastDenseLayer(const Editing& editing, const std::set<ValueId>& fixed) {
  const std::vector<Port>& outputs = editing.model().graph().outputs;
  for (NodeId id = outputs.empty() ? NodeId() : editing.value(outputs[0].value).producer; id;) {
    const Node& node = editing.node(id);
    const Dims* weight = fixed.contains(node.input(1)) ? editing.shapeOf(node.input(1)) : nullptr;
    const bool isDense = weight && toNumbers(*weight) &&
                         (node.is("Conv") ? editing.call(id).integer("group") == 1 && weight->size() > 2 &&
                                                product(weight->begin() + 2, weight->end()).is(1)
                                          : (node.is("Gemm") || node.is("MatMul")) && weight->size() == 2);
    if (isDense && isFloating(editing.typeOf(node.input(1)))) return id;
    const auto data =
        std::ranges::find_if(node.inputs, [&](ValueId input) { return input && !fixed.contains(input); });
    if (data == node.inputs.end() || editing.operatorOf(id).isA(classes::kLayer)) break;
    id = editing.value(*data).producer;
  }
  refuse("the first output does not come from a dense layer with weights in floats");
}

}  // namespace

Tensor freshWeights(std::int64_t outputs, std::int64_t inputs, Random& random) {
  constexpr std::int64_t kMostWeights = 1 << 28;
  if (elementCount(Shape{inputs, outputs}) > kMostWeights)
    failUsage("a layer of {} by {} is too large", formatCount(inputs), formatCount(outputs));
  std::vector<float> weights(inputs * outputs);
  for (float& weight : weights)
    weight = static_cast<float>(random.uniform(-1, 1) * std::sqrt(3 / static_cast<double>(inputs)));
  return Tensor::of({outputs, inputs}, weights);
}

void edits::replaceLastLayer(Editing& editing) {
  const std::int64_t classes = editing.number("count", 1, 1'000'000);
  const std::set<ValueId> fixed = fixedValuesOf(editing.model());
  const NodeId id = lastDenseLayer(editing, fixed);
  const Node& layer = editing.node(id);
  const ElementType type = editing.typeOf(layer.input(1));
  const bool hasOutputsFirst = layer.is("Conv") || editing.call(id).flag("transB");
  Shape shape = *toNumbers(*editing.shapeOf(layer.input(1)));
  shape[hasOutputsFirst ? 0 : 1] = classes;
  Random random(0);
  const Tensor fresh = convert(freshWeights(classes, shape[hasOutputsFirst ? 1 : 0], random), type);
  const auto renew = [&](Use use, Tensor tensor) {
    const ValueId old = editing.node(use.node).input(use.inputIndex);
    const ValueId own = editing.addWeight(Model::kMainGraph, editing.value(old).name, std::move(tensor));
    editing.setInput(use, own);
    if (editing.value(old).isInput && !editing.value(old).isUsed())
      editing.removePort(PortSide::Input,
                         portNamed(editing.model(), PortSide::Input, editing.value(old).name));
    if (!editing.value(old).isUsed()) editing.passNameOn(old, own, "_replaced");
  };
  renew({id, 1}, hasOutputsFirst ? fresh.reshaped(shape) : transposed(fresh, {1, 0}));
  if (layer.input(2)) renew({id, 2}, zeros(type, {classes}));
  if (const NodeId sum = editing.soleReader(layer.output(0)); sum && editing.node(sum).is("Add")) {
    Shape bias(layer.is("Conv") ? shape.size() - 1 : 1, 1);
    bias[0] = classes;
    const std::int32_t input = editing.node(sum).input(0) == layer.output(0) ? 1 : 0;
    if (fixed.contains(editing.node(sum).input(input))) renew({sum, input}, zeros(type, bias));
  }
  editing.dropUnneeded();
  repairSizes(editing, editing.facts());
  ModelHeader header = editing.model().header();
  if (std::erase_if(header.properties, [](const Property& property) { return property.key == kClassesKey; }) >
      0)
    editing.setHeader(std::move(header));
}

}  // namespace gw
