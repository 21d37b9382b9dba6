#include "core/ops/fact_table.h"

#include <algorithm>

#include "core/graph/traversal.h"
#include "core/ops/execution.h"
#include "core/ops/inference.h"
#include "core/ops/size_demands.h"
#include "core/tensor/convert.h"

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
    : FactTable(model, KnownSizes{inputTypes(model, bindings)}) {}

FactTable::FactTable(const Model& model, const KnownSizes& sizes)
    : model_(model), facts_(model.valueIdCount()), equalities_(sizes.equalities) {
  for (std::size_t index = 0; index < model.valueIdCount(); ++index) noteWeight(ValueId::at(index));
  // Runtimes enforce the declared shapes of the model's inputs, but not those of a loop's.
  for (std::size_t index = 1; index < model.graphIdCount(); ++index) {
    for (const Port& input : model.graph(GraphId::at(index)).inputs)
      assign(input.value, {input.declared.element});
  }
  for (std::size_t index = 0; index < sizes.inputs.size(); ++index)
    assign(model.graph().inputs[index].value, {sizes.inputs[index].element, sizes.inputs[index].shape});
}

FactTable FactTable::trustingDeclarations(const Model& model, const Bindings& bindings,
                                          const Progress& progress) {
  FactTable facts(model, bindings);
  facts.trustDeclarations();
  facts.inferAll(progress);
  return facts;
}

void FactTable::trustDeclarations() {
  std::map<std::string, Dim> sizes;
  for (const Port& input : model_.graph().inputs) {
    const Dims named = input.declared.shape.value_or(Dims());
    for (std::size_t axis = 0; axis < named.size(); ++axis) {
      if (const std::optional<std::string> name = named[axis].name())
        sizes.emplace(*name, of(input.value).shape->at(axis));
    }
  }
  const auto trust = [&](const Port& port) {
    if (!port.value || port.declared.element == ElementType::Undefined) return;
    TensorType& type = declared_[port.value] = port.declared;
    for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
      Dim& size = (*type.shape)[axis];
      if (!size.number()) size = sizes.contains(size.name().value_or("")) ? sizes[*size.name()] : Dim();
    }
  };
  for (const GraphId graph : graphsWithin(model_)) {
    for (const Annotation& note : model_.graph(graph).annotations) trust(note.port);
    std::ranges::for_each(model_.graph(graph).outputs, trust);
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

bool FactTable::infer(NodeId id) {
  return inferInFrame(id, CallFrame(model_));
}

void FactTable::inferAll(const Progress& progress) {
  const auto inferEach = [&] {
    reached_ = {Model::kMainGraph};
    for (const NodeId id : sortedNodes(model_)) {
      progress.throwIfCancelled();
      infer(id);
    }
  };
  inferEach();
  if (model_.graphIdCount() == 1) return;
  // Each attempt copies the table.
  int attemptsLeft = 100;
  for (const NodeId id : sortedNodesWithSubgraphs(model_)) {
    const Node& node = model_.node(id);
    const auto lacksRank = [&](ValueId output) { return output && !of(output).shape; };
    if (node.is("If") && mayRun(node.graph) && !branchTaken(id) &&
        std::ranges::any_of(node.outputs, lacksRank) && attemptsLeft-- > 0 && settleBranch(id))
      inferEach();
  }
}

void FactTable::substitute(const std::map<std::string, Dim>& values) {
  for (Facts& facts : facts_) {
    for (std::optional<Dims>* sizes : {&facts.shape, &facts.elements}) {
      if (*sizes)
        std::ranges::transform(**sizes, (*sizes)->begin(),
                               [&](const Dim& size) { return size.with(values); });
    }
  }
}

std::optional<bool> FactTable::branchTaken(NodeId id) const {
  const std::optional<Tensor>& condition = of(model_.node(id).input(0)).constant;
  if (condition && condition->count() == 1 && isNumeric(condition->type())) return toScalar(*condition) != 0;
  return settled_.contains(id) ? std::optional(settled_.at(id)) : std::nullopt;
}

/// TorchScript squeezes an axis only if it has the size 1, and goes on in a way that needs it to be gone.
bool FactTable::settleBranch(NodeId id) {
  const bool failsIfTrue = failsAfter(id, true);
  if (failsIfTrue == failsAfter(id, false)) return false;
  settled_[id] = !failsIfTrue;
  return true;
}

bool FactTable::failsAfter(NodeId id, bool branch) const {
  const SizeDemands ignored;
  FactTable supposed = *this;
  supposed.settled_[id] = branch;
  std::set<NodeId> affected{id};
  const auto isAffected = [&](ValueId input) { return affected.contains(model_.value(input).producer); };
  for (const NodeId next : neededNodes(model_, model_.node(id).graph)) {
    if (next != id && std::ranges::none_of(dependencies(model_, model_.node(next)), isAffected)) continue;
    if (supposed.infer(next)) affected.insert(next);
    if (supposed.cannotRun(next)) return true;
  }
  return false;
}

bool FactTable::cannotRun(NodeId id) const {
  if (contradictions_.contains(id)) return true;
  const Node& node = model_.node(id);
  const std::optional<bool> branch = node.is("If") ? branchTaken(id) : std::nullopt;
  const auto* taken = branch ? node.attribute<GraphId>(*branch ? "then_branch" : "else_branch") : nullptr;
  return taken &&
         std::ranges::any_of(neededNodes(model_, *taken), [this](NodeId inner) { return cannotRun(inner); });
}

bool FactTable::inferInFrame(NodeId id, const CallFrame& frame) {
  const Node& node = model_.node(id);
  std::vector<Facts> outputs;
  contradictions_.erase(id);
  try {
    outputs = frame.isInFunction() ? outputsOf(id, frame.bind(node), frame) : outputsOf(id, node, frame);
  } catch (const Error& error) {
    // A function's body is shared by its calls, so it is the call that is to blame.
    if (error.kind() != ErrorKind::Unsupported && frame.isInFunction() && !model_.graph(node.graph).parent)
      throw error.within(model_.describe(id));
    if (error.kind() != ErrorKind::Unsupported && !frame.isInFunction()) contradictions_[id] = error.what();
  }
  outputs.resize(node.outputs.size());
  const bool followsDeclared = !declared_.empty() && std::ranges::any_of(node.inputs, [this](ValueId input) {
    return of(input).isDeclared;
  });
  bool changed = false;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    outputs[index].isDeclared = outputs[index].isDeclared || followsDeclared;
    if (node.outputs[index] && assign(node.outputs[index], std::move(outputs[index]))) changed = true;
  }
  return changed;
}

std::vector<Facts> FactTable::outputsOf(NodeId id, const Node& node, const CallFrame& frame) {
  const BoundOperator op = frame.operatorOf(node);
  if (op.isA(classes::kFunctionCall)) {
    std::vector<Facts> arguments;
    arguments.reserve(node.inputs.size());
    for (const ValueId input : node.inputs) arguments.push_back(of(input));
    const Function& function = *model_.calledFunction(node);
    return inferGraph(function.body, arguments, CallFrame(model_, node, function));
  }
  const bool followsSubgraphs = op.definition && op.definition->shapeRule && openLoops_ < kMaxOpenLoops;
  for (const GraphId subgraph : followsSubgraphs ? std::vector<GraphId>() : node.subgraphs())
    std::ranges::copy(graphsWithin(model_, subgraph), std::inserter(reached_, reached_.end()));
  if (!op.definition) {
    std::vector<Facts> outputs(node.outputs.size());
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      if (const auto found = declared_.find(node.outputs[index]); found != declared_.end())
        outputs[index] = {.type = found->second.element, .shape = found->second.shape, .isDeclared = true};
    }
    return outputs;
  }
  std::vector<const Facts*> inputs = inputsOf(node);
  Facts condition;
  if (settled_.contains(id)) inputs[0] = &(condition = Facts::of(Tensor::scalar(settled_[id])));
  const Call call(node, op, inputs, &model_);
  SubgraphRule subgraphRule;
  if (op.isA(classes::kControlFlow) && followsSubgraphs) {
    subgraphRule = [&, loops = node.is("If") ? 0 : 1](GraphId graph, const std::vector<Facts>& arguments) {
      openLoops_ += loops;
      SizeDemands::countSubgraphs(1);
      std::vector<Facts> results = inferGraph(graph, arguments, frame);
      SizeDemands::countSubgraphs(-1);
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
  reached_.insert(id);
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
  for (const auto& [involved, simple] : equalities_) {
    if (facts.shape) std::ranges::replace(*facts.shape, involved, simple);
  }
  const bool changed = facts_[value.index] != facts;
  facts_[value.index] = std::move(facts);
  return changed;
}

}  // namespace gw
