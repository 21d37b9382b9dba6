#include "core/ops/call_frame.h"

#include <algorithm>

#include "core/base/error.h"

namespace gw {

CallFrame::CallFrame(const Model& model, const Node& call, const Function& function)
    : model_(model), opsets_(function.opsets), call_(&call), function_(&function) {
  const Graph& body = model.graph(function.body);
  if (call.inputs.size() > body.inputs.size() || call.outputs.size() > body.outputs.size()) {
    fail("it has more inputs or outputs than its function");
  }
  if (!call.subgraphs().empty()) failUnsupported("passing a graph to a function is not supported");
}

Node CallFrame::bind(Node node) const {
  if (!function_) return node;
  const std::vector<Port>& parameters = model_.graph(function_->body).inputs;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    if (!call_->input(index)) std::ranges::replace(node.inputs, parameters[index].value, ValueId());
  }
  for (Attribute& attribute : node.attributes) {
    if (attribute.refersTo.empty()) continue;
    const auto fallback = std::ranges::find(function_->defaults, attribute.refersTo, &Attribute::name);
    const Attribute* supplied = call_->findAttribute(attribute.refersTo);
    if (!supplied && fallback != function_->defaults.end()) supplied = &*fallback;
    if (supplied) attribute = {attribute.name, supplied->content, {}, supplied->extras};
  }
  std::erase_if(node.attributes, [](const Attribute& attribute) { return !attribute.refersTo.empty(); });
  return node;
}

}  // namespace gw
