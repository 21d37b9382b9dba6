#include "core/ops/integer_ports.h"

#include <algorithm>
#include <cmath>

#include "core/graph/builder.h"
#include "core/ops/attributes.h"
#include "core/ops/parameters.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

void giveFloatsTo(Builder& builder, PortSide side, std::size_t index, const Quantization& how) {
  Editor& editor = builder.editor();
  Port port = editor.model().graph().ports(side)[index];
  const ValueId integers = port.value;
  const std::string name = editor.value(integers).name;
  port.value = editor.addValue(Model::kMainGraph, name + "_quantized");
  port.declared.element = ElementType::Float32;
  editor.rename(integers, editor.value(port.value).name);
  editor.rename(port.value, name);
  editor.removePort(side, index);
  const bool isInput = side == PortSide::Input;
  Node node =
      builder.draft(isInput ? "QuantizeLinear" : "DequantizeLinear",
                    {isInput ? port.value : integers, builder.constant("scale", Tensor::scalar(how.scale)),
                     builder.constant("zero_point", convert(Tensor::scalar(how.zero), how.type))});
  node.outputs = {isInput ? integers : port.value};
  editor.addNode(std::move(node));
  // A port can only be appended, so those after it follow.
  const std::vector<Port>& ports = editor.model().graph().ports(side);
  const std::vector<Port> later(ports.begin() + static_cast<std::ptrdiff_t>(index), ports.end());
  while (ports.size() > index) editor.removePort(side, index);
  editor.addPort(side, port);
  for (const Port& other : later) editor.addPort(side, other);
}

}  // namespace

std::int32_t Quantization::quantize(double number) const {
  return static_cast<std::int32_t>(
      std::clamp<double>(std::nearbyint(number / scale) + zero, least(), greatest()));
}

std::optional<Quantization> quantizationAt(const Model& model, NodeId id, ElementType type) {
  const Node& node = model.node(id);
  const StoredTensorPtr storedScale = fixedTensorOf(model, node.input(1));
  const StoredTensorPtr storedZero = fixedTensorOf(model, node.input(2));
  const Tensor* scale = storedScale ? &storedScale->tensor : nullptr;
  const Tensor* zero = storedZero ? &storedZero->tensor : nullptr;
  if ((type != ElementType::Int8 && type != ElementType::UInt8) || !scale || scale->count() != 1 ||
      scale->type() != ElementType::Float32 ||
      (node.input(2) && (!zero || zero->count() != 1 || zero->type() != type)))
    return std::nullopt;
  const Quantization found{scale->values<float>().front(), zero ? toVector<std::int32_t>(*zero).front() : 0,
                           type};
  return std::isnormal(found.scale) && found.scale > 0 ? std::optional(found) : std::nullopt;
}

std::optional<Quantization> quantizationOfPort(const Model& model, const Port& port) {
  const bool isInput = model.value(port.value).isInput;
  for (ValueId id = port.value; id;) {
    const Value& value = model.value(id);
    const NodeId next = !isInput ? value.producer : (value.uses.empty() ? NodeId() : value.uses.front().node);
    if (!next) break;
    const Node& node = model.node(next);
    if (node.is(isInput ? "DequantizeLinear" : "QuantizeLinear"))
      return quantizationAt(model, next, port.declared.element);
    if (!operatorOf(model, node).isA(classes::kDataMovement)) break;
    id = isInput ? node.output(0) : node.input(0);
  }
  return std::nullopt;
}

Model withFloatPorts(Model model, const std::set<std::string>& names) {
  Editor editor(model);
  Builder builder(editor);
  for (const PortSide side : {PortSide::Input, PortSide::Output}) {
    for (std::size_t index = 0; index < model.graph().ports(side).size(); ++index) {
      const Port& port = model.graph().ports(side)[index];
      if (!names.contains(model.value(port.value).name)) continue;
      if (const std::optional<Quantization> how = quantizationOfPort(model, port))
        giveFloatsTo(builder, side, index, *how);
    }
  }
  return model;
}

}  // namespace gw
