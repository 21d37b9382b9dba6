#include "core/run/executor.h"

#include <algorithm>
#include <chrono>
#include <malloc.h>
#include <unordered_set>

#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "core/tensor/convert.h"
#include "core/tensor/sequence.h"

namespace gw {
namespace {

std::string nameUnsupported(const Node& node, const std::vector<Opset>& opsets) {
  std::string name = node.isStandard() ? node.opType : node.domain + '.' + node.opType;
  const OperatorDefinition* definition = OperatorRegistry::standard().find(node.domain, node.opType);
  if (!definition || !definition->kernel) return name;
  const std::int64_t opset = versionOf(opsets, node.domain).value_or(0);
  return definition->versionAt(opset) == 0 ? fmt::format("{} at opset {}", name, opset)
                                           : name + " without its required inputs and outputs";
}

/// By default glibc hands each large tensor back to the system, and faulting the next one in takes longer
/// than an elementwise kernel does.
void keepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

void requireFits(const std::string& name, const TensorType& declared, const Tensor& given) {
  const auto allows = [](const Dim& size, std::int64_t actual) { return !size.differsFrom(actual); };
  if ((declared.element != ElementType::Undefined && declared.element != given.type()) ||
      (declared.shape && !std::ranges::equal(*declared.shape, given.shape(), allows))) {
    fail("the input '{}' must be {}, but is {}", name, declared.toString(),
         Facts::of(given).tensorType().toString());
  }
}

}  // namespace

Executor::Executor(const Model& model) : model_(model), values_(model.valueIdCount()) {
  keepFreedMemory();
  for (const Port& input : model.graph().inputs) {
    if (input.declared.element == ElementType::Undefined && !model.value(input.value).weight) {
      failUnsupported(
          "the input '{}' is not declared as a tensor; sequences, maps and optionals are not supported",
          model.value(input.value).name);
    }
  }
  std::vector<std::string> unsupported;
  plan(Model::kMainGraph, model.header().opsets, unsupported);
  if (!unsupported.empty()) failUnsupported("the engine does not support {}", join(unsupported, ", "));
}

void Executor::plan(GraphId graph, const std::vector<Opset>& opsets, std::vector<std::string>& unsupported) {
  if (steps_.contains(graph)) return;
  std::vector<Step>& steps = steps_[graph];
  for (const NodeId id : sortedNodes(model_, graph)) {
    const Node& node = model_.node(id);
    steps.push_back({id});
    for (const GraphId subgraph : node.subgraphs()) plan(subgraph, opsets, unsupported);
    const BoundOperator op = operatorOf(model_, node, opsets);
    if (op.isA(classes::kFunctionCall)) {
      plan(model_.calledFunction(node)->body, model_.calledFunction(node)->opsets, unsupported);
    } else if ((!op.definition || !op.definition->kernel) &&
               std::ranges::count(unsupported, nameUnsupported(node, opsets)) == 0) {
      unsupported.push_back(nameUnsupported(node, opsets));
    }
  }
  std::unordered_set<ValueId> readLater;
  for (std::size_t index = steps.size(); index-- > 0;) {
    const Node& node = model_.node(steps[index].node);
    std::vector<ValueId> touched = dependencies(model_, node);
    std::ranges::copy_if(node.outputs, std::back_inserter(touched),
                         [](ValueId id) { return static_cast<bool>(id); });
    for (const ValueId id : touched) {
      const Value& value = model_.value(id);
      if (value.graph == graph && value.producer && value.outputOf.empty() && readLater.insert(id).second)
        steps[index].releases.push_back(id);
    }
  }
  for (const ValueId id : model_.graph(graph).values) {
    const StoredTensorPtr& weight = model_.value(id).weight;
    if (weight && !weight->isReadable())
      failUnsupported("the element type {} is not supported", nameOf(weight->tensor.type()));
    if (weight) values_[id.index] = Facts::of(weight->tensor);
  }
}

NamedTensors Executor::run(const NamedTensors& inputs, const RunOptions& options) {
  options_ = options;
  random_ = Random(0);
  setInputs(inputs);
  const std::vector<Tensor> results = runGraph(Model::kMainGraph, CallFrame(model_));
  NamedTensors outputs;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const std::string& name = model_.value(model_.graph().outputs[index].value).name;
    if (isSequence(results[index]))
      failUnsupported("the output '{}' is a sequence, which is not supported", name);
    outputs[name] = results[index];
  }
  return outputs;
}

void Executor::setInputs(const NamedTensors& inputs) {
  for (const Port& port : model_.graph().inputs) {
    const Value& input = model_.value(port.value);
    const auto given = inputs.find(input.name);
    if (given == inputs.end() && !input.weight)
      fail("there is no array for the input '{}', which is {}", input.name, port.declared.toString());
    if (given != inputs.end()) requireFits(input.name, port.declared, given->second);
    values_[port.value.index] = Facts::of(given != inputs.end() ? given->second : input.weight->tensor);
  }
}

const Facts& Executor::valueOf(ValueId id) const {
  if (!values_[id.index].constant)
    failUnsupported("'{}' is sparse or was left out, which is not supported", model_.value(id).name);
  return values_[id.index];
}

std::vector<Tensor> Executor::runGraph(GraphId id, const CallFrame& frame) {
  using Clock = std::chrono::steady_clock;
  const std::vector<Step>& steps = steps_.at(id);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Node& node = model_.node(steps[index].node);
    if (id == Model::kMainGraph)
      options_.progress.report(static_cast<double>(index) / static_cast<double>(steps.size()));
    const Clock::time_point start = Clock::now();
    const std::vector<Tensor> results = explainFailure(
        [&] { return model_.describe(steps[index].node); },
        [&] { return frame.isInFunction() ? runNode(frame.bind(node), frame) : runNode(node, frame); });
    if (id == Model::kMainGraph && options_.afterNode) {
      options_.afterNode(steps[index].node, results,
                         std::chrono::duration<double>(Clock::now() - start).count());
    }
    for (std::size_t output = 0; output < node.outputs.size(); ++output) {
      if (node.outputs[output]) values_[node.outputs[output].index] = Facts::of(results[output]);
    }
    for (const ValueId done : steps[index].releases) values_[done.index] = {};
  }
  std::vector<Tensor> outputs;
  for (const Port& port : model_.graph(id).outputs) outputs.push_back(*valueOf(port.value).constant);
  return outputs;
}

std::vector<Tensor> Executor::runWithInputs(GraphId id, const std::vector<Tensor>& inputs,
                                            const CallFrame& frame) {
  options_.progress.throwIfCancelled();
  const std::vector<Port>& ports = model_.graph(id).inputs;
  for (std::size_t index = 0; index < ports.size(); ++index) {
    const bool isGiven = index < inputs.size() && inputs[index].type() != ElementType::Undefined;
    if (isGiven || !model_.value(ports[index].value).weight)
      values_[ports[index].value.index] = isGiven ? Facts::of(inputs[index]) : Facts();
  }
  return runGraph(id, frame);
}

std::vector<Tensor> Executor::runNode(const Node& node, const CallFrame& frame) {
  const BoundOperator op = frame.operatorOf(node);
  if (op.isA(classes::kFunctionCall)) {
    std::vector<Tensor> arguments;
    arguments.reserve(node.inputs.size());
    for (const ValueId input : node.inputs) arguments.push_back(input ? *valueOf(input).constant : Tensor());
    const Function& function = *model_.calledFunction(node);
    return runWithInputs(function.body, arguments, CallFrame(model_, node, function));
  }
  if (!op.definition) fail("a required input is missing");
  std::vector<const Facts*> inputs;
  inputs.reserve(node.inputs.size());
  for (const ValueId input : node.inputs) inputs.push_back(input ? &valueOf(input) : nullptr);
  const auto runSubgraph = [&](GraphId graph, const std::vector<Tensor>& arguments) {
    if (--options_.maxSubgraphRuns < 0) fail("it does not seem to end");
    return runWithInputs(graph, arguments, frame);
  };
  const Runtime runtime{.threads = options_.threads,
                        .progress = options_.progress,
                        .random = &random_,
                        .runSubgraph = runSubgraph};
  return evaluate(*op.definition, Call(node, op.opset, inputs, &model_).forRunning(), runtime);
}

NamedTensors fitToInputs(const Model& model, const NamedTensors& arrays) {
  const std::vector<Port>& ports = model.graph().inputs;
  NamedTensors inputs;
  for (const Port& port : ports) {
    const std::string& name = model.value(port.value).name;
    const auto array = ports.size() == 1 && arrays.size() == 1 ? arrays.begin() : arrays.find(name);
    if (array == arrays.end()) {
      if (model.value(port.value).weight) continue;
      fail("there is no array for the input '{}'; the file has: {}", name,
           join(arrays, ", ", [](const auto& entry) { return entry.first; }));
    }
    const Tensor& given = inputs[name] = array->second;
    const ElementType wanted = port.declared.element;
    if (!isNumeric(given.type()) || !isNumeric(wanted)) continue;
    const Tensor converted = convert(given, wanted);
    if ((isFloating(given.type()) && isFloating(wanted)) ||
        toVector<double>(converted) == toVector<double>(given))
      inputs[name] = converted;
  }
  return inputs;
}

}  // namespace gw
