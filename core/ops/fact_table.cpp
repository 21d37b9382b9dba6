#include "core/ops/fact_table.h"

#include <algorithm>

#include "core/graph/traversal.h"
#include "core/ops/execution.h"
#include "core/ops/inference.h"

namespace gw {
namespace {

// Enough for shapes, pads and scales, which later shape rules need to see.
constexpr std::int64_t kMaxEvaluatedBytes = 512;

// Each loop infers its body more than once, which multiplies with nesting.
constexpr int kMaxOpenLoops = 4;

bool isSmall(const Facts& facts) {
  return facts.byteSize().value_or(kMaxEvaluatedBytes + 1) <= kMaxEvaluatedBytes;
}

void evaluateIfSmall(const BoundOperator& op, const Call& call, std::vector<Facts>& outputs) {
  if (!op.definition->kernel.prepare || op.isA(classes::kRandom) || op.isA(classes::kControlFlow) ||
      outputs[0].constant || !std::ranges::all_of(outputs, isSmall)) {
    return;
  }
  for (int input = 0; input < call.inputCount(); ++input) {
    if (call.has(input) && !(call.constant(input) && isSmall(call.facts(input)))) return;
  }
  try {
    std::vector<Tensor> tensors = evaluate(call);
    for (std::size_t index = 0; index < tensors.size(); ++index) {
      if (call.node().outputs[index]) outputs[index].constant = std::move(tensors[index]);
    }
  } catch (const Error&) {
    return;  // The contents stay unknown; the shapes still hold.
  }
}

}  // namespace

FactTable::FactTable(const Model& model, const Bindings& bindings)
    : model_(model), facts_(model.valueIdCount()) {
  for (std::size_t index = 0; index < model.valueIdCount(); ++index) noteWeight(ValueId::at(index));
  // Runtimes enforce the declared shapes of the model's inputs, but not those of a loop's.
  for (std::size_t index = 1; index < model.graphIdCount(); ++index) {
    for (const Port& input : model.graph(GraphId::at(index)).inputs)
      assign(input.value, {input.declared.element});
  }
  const std::vector<TensorType> types = inputTypes(model, bindings);
  for (std::size_t index = 0; index < types.size(); ++index)
    assign(model.graph().inputs[index].value, {types[index].element, types[index].shape});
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

bool FactTable::infer(NodeId id) {
  return inferInFrame(id, CallFrame(model_));
}

void FactTable::inferAll(const Progress& progress) {
  for (const NodeId id : sortedNodes(model_)) {
    progress.throwIfCancelled();
    infer(id);
  }
}

bool FactTable::inferInFrame(NodeId id, const CallFrame& frame) {
  const Node& node = model_.node(id);
  std::vector<Facts> outputs;
  contradictions_.erase(id);
  try {
    outputs = frame.isInFunction() ? outputsOf(frame.bind(node), frame) : outputsOf(node, frame);
  } catch (const Error& error) {
    // A function's body is shared by its calls, so it is the call that is to blame.
    if (error.kind() != ErrorKind::Unsupported && frame.isInFunction() && !model_.graph(node.graph).parent)
      throw error.within(model_.describe(id));
    if (error.kind() != ErrorKind::Unsupported && !frame.isInFunction()) contradictions_[id] = error.what();
  }
  outputs.resize(node.outputs.size());
  bool changed = false;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (node.outputs[index] && assign(node.outputs[index], std::move(outputs[index]))) changed = true;
  }
  return changed;
}

std::vector<Facts> FactTable::outputsOf(const Node& node, const CallFrame& frame) {
  const BoundOperator op = frame.operatorOf(node);
  if (op.isA(classes::kFunctionCall)) {
    std::vector<Facts> arguments;
    arguments.reserve(node.inputs.size());
    for (const ValueId input : node.inputs) arguments.push_back(of(input));
    const Function& function = *model_.calledFunction(node);
    return inferGraph(function.body, arguments, CallFrame(model_, node, function));
  }
  if (!op.definition) return {};
  const std::vector<const Facts*> inputs = inputsOf(node);
  const Call call(node, op, inputs, &model_);
  SubgraphRule subgraphRule;
  if (op.isA(classes::kControlFlow) && openLoops_ < kMaxOpenLoops) {
    subgraphRule = [&, loops = node.is("If") ? 0 : 1](GraphId graph, const std::vector<Facts>& arguments) {
      openLoops_ += loops;
      std::vector<Facts> results = inferGraph(graph, arguments, frame);
      openLoops_ -= loops;
      return results;
    };
  }
  std::vector<Facts> outputs = inferOutputs(call, subgraphRule);
  evaluateIfSmall(op, call, outputs);
  return outputs;
}

std::vector<Facts> FactTable::inferGraph(GraphId id, const std::vector<Facts>& inputs,
                                         const CallFrame& frame) {
  const Graph& graph = model_.graph(id);
  for (std::size_t index = 0; index < graph.inputs.size(); ++index) {
    Facts facts = index < inputs.size() ? inputs[index] : Facts();
    if (facts.type == ElementType::Undefined) facts.type = graph.inputs[index].declared.element;
    assign(graph.inputs[index].value, std::move(facts));
  }
  for (const NodeId node : sortedNodes(model_, id)) inferInFrame(node, frame);
  std::vector<Facts> outputs;
  outputs.reserve(graph.outputs.size());
  for (const Port& output : graph.outputs) outputs.push_back(of(output.value));
  return outputs;
}

bool FactTable::assign(ValueId value, Facts facts) {
  if (value.index >= std::ssize(facts_)) facts_.resize(value.index + 1);
  const bool changed = facts_[value.index] != facts;
  facts_[value.index] = std::move(facts);
  return changed;
}

}  // namespace gw
