#include "core/run/executor.h"

#include <algorithm>
#include <chrono>
#include <malloc.h>
#include <unordered_set>

#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "core/ops/integer_layers.h"
#include "core/tensor/convert.h"
#include "core/tensor/sequence.h"

namespace gw {
namespace {

std::string nameUnsupported(const Node& node, const std::vector<Opset>& opsets) {
  std::string name = node.isStandard() ? node.opType : node.domain + '.' + node.opType;
  const OperatorDefinition* definition = OperatorRegistry::standard().find(node.domain, node.opType);
  if (!definition || !definition->kernel.prepare) return name;
  const std::int64_t opset = versionOf(opsets, node.domain).value_or(0);
  return !OperatorRegistry::standard().bind(node.domain, node.opType, opset).definition
             ? fmt::format("{} at opset {}", name, opset)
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

Executor::Executor(const Model& model) : Executor(model, nullptr) {}

Executor::Executor(const Model& model, const Plan& plan) : Executor(model, &plan) {
  values_.reserve(plan.arenaBytes());
  for (const PlannedTensor& tensor : plan.tensors) places_.at(tensor.value.index) = &tensor;
}

Executor::Executor(const Model& model, const Plan* memoryPlan)
    : model_(model), plan_(memoryPlan), places_(model.valueIdCount()) {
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
  main_ = instantiate(Model::kMainGraph, CallFrame(model));
}

std::unique_ptr<Executor::Instance> Executor::instantiate(GraphId graph, const CallFrame& frame) const {
  auto instance = std::make_unique<Instance>(Instance{graph, frame});
  for (const Task& task : tasks_.at(graph)) {
    Site& site = instance->sites.emplace_back();
    if (frame.isInFunction()) site.bound = std::make_unique<const Node>(frame.bind(model_.node(task.node)));
    site.op = frame.operatorOf(site.bound ? *site.bound : model_.node(task.node));
  }
  return instance;
}

void Executor::plan(GraphId graph, const std::vector<Opset>& opsets, std::vector<std::string>& unsupported) {
  if (tasks_.contains(graph)) return;
  std::vector<Task>& tasks = tasks_[graph];
  for (const NodeId id : plan_&& graph == Model::kMainGraph ? plan_->order : sortedNodes(model_, graph)) {
    const Node& node = model_.node(id);
    tasks.push_back({id});
    for (const GraphId subgraph : node.subgraphs()) plan(subgraph, opsets, unsupported);
    const BoundOperator op = operatorOf(model_, node, opsets);
    if (op.isA(classes::kFunctionCall)) {
      plan(model_.calledFunction(node)->body, model_.calledFunction(node)->opsets, unsupported);
    } else if ((!op.definition || !op.definition->kernel.prepare) &&
               std::ranges::count(unsupported, nameUnsupported(node, opsets)) == 0) {
      unsupported.push_back(nameUnsupported(node, opsets));
    }
  }
  std::unordered_set<ValueId> readLater;
  for (std::size_t index = tasks.size(); index-- > 0;) {
    const Node& node = model_.node(tasks[index].node);
    std::vector<ValueId> touched = dependencies(model_, node);
    std::ranges::copy_if(node.outputs, std::back_inserter(touched),
                         [](ValueId id) { return static_cast<bool>(id); });
    for (const ValueId id : touched) {
      const Value& value = model_.value(id);
      if (value.graph == graph && value.producer && value.outputOf.empty() && readLater.insert(id).second)
        tasks[index].releases.push_back(id);
    }
  }
  for (const ValueId id : model_.graph(graph).values) {
    const StoredTensorPtr& weight = model_.value(id).weight;
    if (weight && !weight->isReadable())
      failUnsupported("the element type {} is not supported", nameOf(weight->tensor.type()));
    if (weight) values_.adopt(id.index, weight->tensor);
  }
}

std::vector<Tensor> Executor::runInPlace(const NamedTensors& inputs, const RunOptions& options) {
  options_ = options;
  random_ = Random(options.seed);
  graphsRun_ = {Model::kMainGraph};
  setInputs(inputs);
  return runGraph(*main_);
}

NamedTensors Executor::run(const NamedTensors& inputs, const RunOptions& options) {
  const std::vector<Tensor> results = runInPlace(inputs, options);
  NamedTensors outputs;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const std::string& name = model_.value(model_.graph().outputs[index].value).name;
    if (isSequence(results[index]))
      failUnsupported("the output '{}' is a sequence, which is not supported", name);
    outputs[name] = outsideArena(results[index]);
  }
  return outputs;
}

void requireInputsFit(const Model& model, const NamedTensors& inputs) {
  for (const Port& port : model.graph().inputs) {
    const Value& input = model.value(port.value);
    const auto given = inputs.find(input.name);
    if (given == inputs.end() && !input.weight)
      fail("there is no array for the input '{}', which is {}", input.name, port.declared.toString());
    if (given != inputs.end()) requireFits(input.name, port.declared, given->second);
  }
}

void Executor::setInputs(const NamedTensors& inputs) {
  requireInputsFit(model_, inputs);
  for (const Port& port : model_.graph().inputs) {
    const Value& input = model_.value(port.value);
    const auto given = inputs.find(input.name);
    keep(port.value, given != inputs.end() ? given->second : input.weight->tensor);
  }
}

Tensor Executor::valueOf(ValueId id) const {
  std::optional<Tensor> tensor = values_.find(id.index);
  if (!tensor)
    failUnsupported("'{}' is sparse or was left out, which is not supported", model_.value(id).name);
  return std::move(*tensor);
}

Tensor Executor::memoryFor(ValueId id, ElementType type, Shape shape) {
  values_.remove(id.index);
  const PlannedTensor* place = places_[id.index];
  if (!place) return values_.addUninitialized(id.index, type, std::move(shape));
  if (type != place->type || shape != place->shape) {
    fail("'{}' is {} {}, but was planned as {} {}", place->name, nameOf(type), formatShape(shape),
         nameOf(place->type), formatShape(place->shape));
  }
  return values_.addAt(id.index, type, std::move(shape), plan_->offsetOf(*place));
}

/// Brings a finished tensor to where the value belongs, unless it is there already.
Tensor Executor::keep(ValueId id, const Tensor& tensor) {
  if (places_[id.index]) {
    Tensor placed = memoryFor(id, tensor.type(), tensor.shape());
    if (placed.data() != tensor.data())
      std::ranges::copy(tensor.bytes(), static_cast<char*>(placed.writableData()));
    return placed;
  }
  // The plan does not know that this value shares those bytes, and may give them away. What is passed into a
  // subgraph or a function is safe, since all of that happens within one step.
  Tensor kept = model_.value(id).isInput ? tensor : outsideArena(tensor);
  values_.remove(id.index);
  values_.adopt(id.index, kept);
  return kept;
}

Tensor Executor::outsideArena(const Tensor& tensor) const {
  if (plan_ && isSequence(tensor)) {
    std::vector<Tensor> items = itemsIn(tensor);
    for (Tensor& item : items) item = outsideArena(item);
    return sequenceOf(std::move(items));
  }
  return values_.offsetOf(tensor) ? Tensor::copyOf(tensor.type(), tensor.shape(), tensor.bytes()) : tensor;
}

std::vector<Tensor> Executor::runGraph(Instance& instance) {
  const GraphId id = instance.graph;
  using Clock = std::chrono::steady_clock;
  const std::vector<Task>& tasks = tasks_.at(id);
  for (std::size_t index = 0; index < tasks.size(); ++index) {
    const Node& node = model_.node(tasks[index].node);
    if (id == Model::kMainGraph)
      options_.progress.report(static_cast<double>(index) / static_cast<double>(tasks.size()));
    const Clock::time_point start = Clock::now();
    std::vector<Tensor> results;
    explainFailure([&] { return model_.describe(tasks[index].node); },
                   [&] {
                     Site& site = instance.sites[index];
                     results = runNode(site.bound ? *site.bound : node, site, instance.frame);
                     for (std::size_t output = 0; output < node.outputs.size(); ++output) {
                       if (node.outputs[output])
                         results[output] = keep(node.outputs[output], results[output]);
                     }
                   });
    if (id == Model::kMainGraph && options_.afterNode) {
      options_.afterNode(tasks[index].node, results,
                         std::chrono::duration<double>(Clock::now() - start).count());
    }
    for (const ValueId done : tasks[index].releases) values_.remove(done.index);
  }
  std::vector<Tensor> outputs;
  for (const Port& port : model_.graph(id).outputs) outputs.push_back(valueOf(port.value));
  return outputs;
}

std::vector<Tensor> Executor::runWithInputs(Instance& instance, const std::vector<Tensor>& inputs) {
  options_.progress.throwIfCancelled();
  graphsRun_.insert(instance.graph);
  const std::vector<Port>& ports = model_.graph(instance.graph).inputs;
  for (std::size_t index = 0; index < ports.size(); ++index) {
    const bool isGiven = index < inputs.size() && inputs[index].type() != ElementType::Undefined;
    if (isGiven) keep(ports[index].value, inputs[index]);
    if (!isGiven && !model_.value(ports[index].value).weight) values_.remove(ports[index].value.index);
  }
  return runGraph(instance);
}

std::vector<Tensor> Executor::runNode(const Node& node, Site& site, const CallFrame& frame) {
  std::vector<Tensor> inputs;
  inputs.reserve(node.inputs.size());
  for (const ValueId input : node.inputs) inputs.push_back(input ? valueOf(input) : Tensor());
  if (site.op.isA(classes::kFunctionCall)) {
    const Function& function = *model_.calledFunction(node);
    std::unique_ptr<Instance>& body = site.inner[function.body];
    if (!body) body = instantiate(function.body, CallFrame(model_, node, function));
    return runWithInputs(*body, inputs);
  }
  if (!site.op.definition) fail("a required input is missing");
  const bool isWidened = options_.sumsInDouble && integerRoleOf(node) == LayerRole::Product &&
                         !inputs.empty() && inputs.front().type() == ElementType::Float32;
  for (Tensor& input : inputs) {
    if (isWidened && input.type() == ElementType::Float32) input = convert(input, ElementType::Float64);
  }
  if (!site.prepared || !site.prepared->suits(inputs, options_.threads))
    site.prepared.emplace(Call(node, site.op, ConstantInputs(inputs).facts(), &model_).forRunning(),
                          options_.threads);
  const auto runSubgraph = [&](GraphId graph, const std::vector<Tensor>& arguments) {
    if (--options_.maxSubgraphRuns < 0) fail("it does not seem to end");
    std::unique_ptr<Instance>& body = site.inner[graph];
    if (!body) body = instantiate(graph, frame);
    std::vector<Tensor> results = runWithInputs(*body, arguments);
    // The next iteration writes to the same places.
    for (Tensor& result : results) result = node.is("If") ? result : outsideArena(result);
    return results;
  };
  const Runtime runtime{.threads = options_.threads,
                        .progress = options_.progress,
                        .random = &random_,
                        .runSubgraph = runSubgraph,
                        .skipsZeros = options_.skipsZeros};
  if (isWidened) {
    std::vector<Tensor> results = site.prepared->run(inputs, runtime);
    for (Tensor& result : results) {
      if (isPresent(result)) result = convert(result, ElementType::Float32);
    }
    return results;
  }
  return site.prepared->run(inputs, runtime, [&](int output, ElementType type, Shape shape) {
    return memoryFor(node.outputs[output], type, std::move(shape));
  });
}

NamedTensors loadInputs(const Model& model, const std::filesystem::path& path) {
  return loadNpz(path, [&](const std::string& name) {
    return std::ranges::any_of(model.graph().inputs,
                               [&](const Port& port) { return model.value(port.value).name == name; });
  });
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
