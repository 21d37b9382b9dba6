#include "core/ops/fact_table.h"

#include <algorithm>

#include "core/ops/execution.h"
#include "core/ops/inference.h"

namespace gw {
namespace {

// Enough for shapes, pads and scales, which later shape rules need to see.
constexpr std::int64_t kMaxEvaluatedBytes = 512;

bool isSmall(const Facts& facts) {
  return facts.byteSize().value_or(kMaxEvaluatedBytes + 1) <= kMaxEvaluatedBytes;
}

void evaluateIfSmall(const BoundOperator& op, const Call& call, std::vector<Facts>& outputs) {
  if (!op.definition->kernel || op.isA(classes::kRandom) || op.isA(classes::kControlFlow) ||
      outputs[0].constant || !std::ranges::all_of(outputs, isSmall)) {
    return;
  }
  for (int input = 0; input < call.inputCount(); ++input) {
    if (call.has(input) && !(call.constant(input) && isSmall(call.facts(input)))) return;
  }
  try {
    std::vector<Tensor> tensors = evaluate(*op.definition, call);
    for (std::size_t index = 0; index < tensors.size(); ++index) {
      if (call.node().outputs[index]) outputs[index].constant = std::move(tensors[index]);
    }
  } catch (const Error&) {
    return;  // The contents stay unknown; the shapes still hold.
  }
}

}  // namespace

FactTable::FactTable(const Model& model) : model_(model), facts_(model.valueIdCount()) {
  for (std::size_t index = 0; index < model.valueIdCount(); ++index) noteWeight(ValueId::at(index));
  for (std::size_t index = 0; index < model.graphIdCount(); ++index) {
    // Runtimes enforce the declared shapes of the model's inputs, but not those of a loop's.
    const bool isMain = GraphId::at(index) == Model::kMainGraph;
    for (const Port& input : model.graph(GraphId::at(index)).inputs) {
      assign(input.value, {input.declared.element, isMain ? input.declared.shape : std::nullopt});
    }
  }
}

const Facts& FactTable::of(ValueId value) const {
  static const Facts kNothing;
  return value && value.index < std::ssize(facts_) ? facts_[value.index] : kNothing;
}

void FactTable::noteWeight(ValueId value) {
  const Value& stored = model_.value(value);
  if (stored.isConstant() && stored.weight->isReadable()) assign(value, Facts::of(stored.weight->tensor));
}

std::vector<const Facts*> FactTable::inputsOf(const Node& node) const {
  std::vector<const Facts*> inputs;
  inputs.reserve(node.inputs.size());
  for (const ValueId input : node.inputs) inputs.push_back(input ? &of(input) : nullptr);
  return inputs;
}

bool FactTable::infer(NodeId id, const BoundOperator& op) {
  const Node& node = model_.node(id);
  if (!op.definition) return false;
  const std::vector<const Facts*> inputs = inputsOf(node);
  const Call call(node, op.opset, inputs);
  std::vector<Facts> outputs;
  try {
    outputs = inferOutputs(*op.definition, call);
  } catch (const Error&) {
    assignOutputs(node, std::vector<Facts>(node.outputs.size()));
    throw;
  }
  evaluateIfSmall(op, call, outputs);
  return assignOutputs(node, std::move(outputs));
}

bool FactTable::assign(ValueId value, Facts facts) {
  if (value.index >= std::ssize(facts_)) facts_.resize(value.index + 1);
  const bool changed = facts_[value.index] != facts;
  facts_[value.index] = std::move(facts);
  return changed;
}

bool FactTable::assignOutputs(const Node& node, std::vector<Facts> outputs) {
  bool changed = false;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (node.outputs[index] && assign(node.outputs[index], std::move(outputs[index]))) changed = true;
  }
  return changed;
}

}  // namespace gw
