#include "core/ops/support/element_rule.h"

namespace gw {

void followElements(Inference& op, const ElementFunction& function) {
  std::vector<Dims> inputs;
  std::size_t count = 1;
  for (int input = 0; input < op.inputCount(); ++input) {
    // Up to rank one, broadcasting is nothing more than repeating a single element.
    std::optional<Dims> elements =
        op.shape(input) && op.shape(input)->size() <= 1 ? op.elements(input) : std::nullopt;
    if (!elements) return;
    if (elements->size() != 1) count = elements->size();
    inputs.push_back(std::move(*elements));
  }
  Dims results;
  Dims operands(inputs.size());
  for (std::size_t index = 0; index < count; ++index) {
    for (std::size_t n = 0; n < inputs.size(); ++n)
      operands[n] = inputs[n][inputs[n].size() == 1 ? 0 : index];
    results.push_back(function(operands));
  }
  op.setElements(std::move(results));
}

ShapeRule broadcastFollowing(ElementFunction function) {
  return [function = std::move(function)](Inference& op) {
    broadcastOfInputs(op);
    followElements(op, function);
  };
}

}  // namespace gw
