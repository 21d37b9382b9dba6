#include <algorithm>
#include <map>
#include <unordered_map>

#include <fmt/core.h>

#include "core/graph/traversal.h"
#include "core/reduce/rewriter.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

/// Copies a function's body or a branch to the place of the node that runs it.
class Inliner {
 public:
  /// `function` is null for a branch.
  Inliner(Rewriter& graph, NodeId callId, GraphId body, const Function* function)
      : graph_(graph),
        model_(graph.model()),
        callId_(callId),
        call_(graph.node(callId)),
        body_(body),
        function_(function),
        prefix_(function ? model_.labelOf(callId) + '/' : "") {
    for (const GraphId nested : graphsWithin(model_, body)) sorted_[nested] = sortedNodes(model_, nested);
    for (const auto& [nested, nodes] : sorted_) outputs_[nested] = model_.graph(nested).outputs;
  }

  void run() {
    graph_.remove(callId_);
    const Graph& body = model_.graph(body_);
    for (std::size_t index = 0; index < body.inputs.size(); ++index)
      copies_[body.inputs[index].value] = call_.input(index);
    copyWeights(body_, call_.graph);
    // An output that is also an input, a weight or an earlier output needs a node to carry its name.
    std::vector<std::pair<ValueId, ValueId>> aliases;
    for (std::size_t index = 0; index < outputs_[body_].size(); ++index) {
      const ValueId source = outputs_[body_][index].value;
      const ValueId result = call_.output(index);
      if (result && (isFromOutside(source) || !copies_.emplace(source, result).second))
        aliases.emplace_back(source, result);
    }
    copyNodes(body_, call_.graph);
    for (const auto& [source, result] : aliases) addAlias(copyOf(source, call_.graph), result);
  }

  /// For a Loop without scan outputs. `counter` is the shape in which its body takes the iteration's number.
  void unroll(std::int64_t iterations, const Shape& counter) {
    graph_.remove(callId_);
    const std::vector<Port>& parameters = model_.graph(body_).inputs;
    std::vector<ValueId> carried(call_.inputs.begin() + 2, call_.inputs.end());
    for (std::int64_t iteration = 0; iteration < iterations; ++iteration) {
      copies_.clear();
      for (const Tensor& given : {Tensor::scalar(iteration).reshaped(counter), Tensor::scalar(true)}) {
        const ValueId parameter = parameters[copies_.size()].value;
        copies_[parameter] = graph_.addWeight(call_.graph, model_.value(parameter).name, given);
      }
      for (std::size_t index = 0; index < carried.size(); ++index)
        copies_[parameters[2 + index].value] = carried[index];
      copyWeights(body_, call_.graph);
      copyNodes(body_, call_.graph);
      for (std::size_t index = 0; index < carried.size(); ++index)
        carried[index] = copyOf(outputs_[body_][1 + index].value, call_.graph);
    }
    for (std::size_t index = 0; index < carried.size(); ++index) {
      if (call_.output(index) && model_.value(call_.output(index)).isUsed())
        addAlias(carried[index], call_.output(index));
    }
  }

 private:
  void addAlias(ValueId source, ValueId result) {
    graph_.addNode({.opType = "Identity",
                    .inputs = {source},
                    .outputs = {result},
                    .graph = call_.graph,
                    .position = call_.position});
  }

  bool isFromOutside(ValueId id) const { return !sorted_.contains(model_.value(id).graph); }

  ValueId copyOf(ValueId original, GraphId target) {
    if (!original || isFromOutside(original)) return original;
    const auto [entry, isNew] = copies_.try_emplace(original);
    if (isNew) entry->second = graph_.addValue(target, prefix_ + model_.value(original).name);
    return entry->second;
  }

  void copyWeights(GraphId source, GraphId target) {
    for (const ValueId value : model_.graph(source).values) {
      if (model_.value(value).weight) graph_.setWeight(copyOf(value, target), model_.value(value).weight);
    }
  }

  void copyNodes(GraphId source, GraphId target) {
    for (const NodeId id : sorted_[source]) {
      Node node = function_ ? CallFrame(model_, call_, *function_).bind(model_.node(id)) : model_.node(id);
      for (ValueId& input : node.inputs) input = copyOf(input, target);
      for (ValueId& output : node.outputs) output = copyOf(output, target);
      copySubgraphs(node, target);
      if (!node.name.empty()) node.name = prefix_ + node.name;
      node.graph = target;
      if (target == call_.graph) node.position = call_.position;
      graph_.addNode(std::move(node));
    }
  }

  GraphId copySubgraph(GraphId sourceId, GraphId parent) {
    const Graph& source = model_.graph(sourceId);
    const GraphId target = graph_.addGraph(parent);
    graph_.setNotes(target, {.name = source.name, .extras = source.extras});
    copyWeights(sourceId, target);
    for (const Port& port : source.inputs)
      graph_.addPort(PortSide::Input, {copyOf(port.value, target), port.declared, port.extras}, target);
    copyNodes(sourceId, target);
    for (const Port& port : outputs_[sourceId])
      graph_.addPort(PortSide::Output, {copyOf(port.value, target), port.declared, port.extras}, target);
    return target;
  }

  void copySubgraphs(Node& node, GraphId target) {
    for (Attribute& attribute : node.attributes) {
      if (auto* one = std::get_if<GraphId>(&attribute.content)) *one = copySubgraph(*one, target);
      if (auto* several = std::get_if<std::vector<GraphId>>(&attribute.content)) {
        for (GraphId& subgraph : *several) subgraph = copySubgraph(subgraph, target);
      }
    }
  }

  Rewriter& graph_;
  const Model& model_;
  NodeId callId_;
  const Node& call_;
  GraphId body_;
  const Function* function_;
  std::string prefix_;
  /// Read beforehand, since removing an If empties its branches.
  std::map<GraphId, std::vector<NodeId>> sorted_;
  std::map<GraphId, std::vector<Port>> outputs_;
  std::unordered_map<ValueId, ValueId> copies_;
};

/// Whether a node of the body would mean the same under the model's opsets as under the function's.
bool meansTheSameInModel(const Model& model, const Function& function, const Node& node) {
  const std::optional<std::int64_t> outside = versionOf(model.header().opsets, node.domain);
  const std::optional<std::int64_t> inside = versionOf(function.opsets, node.domain);
  if (!outside || !inside) return false;
  if (*outside == *inside || model.calledFunction(node)) return true;
  const auto versionAt = [&](std::int64_t opset) {
    return OperatorRegistry::standard().bind(node.domain, node.opType, opset).version;
  };
  return versionAt(*inside) != 0 && versionAt(*inside) == versionAt(*outside);
}

std::optional<std::string> obstacleToCopying(const Model& model, GraphId body) {
  for (const GraphId nested : graphsWithin(model, body)) {
    for (const ValueId id : model.graph(nested).values) {
      const Value& value = model.value(id);
      if (value.pinned || (value.weight && value.isInput))
        return fmt::format("'{}' inside it cannot be copied", value.name);
    }
  }
  return std::nullopt;
}

std::optional<std::string> obstacleToInlining(const Model& model, const Node& call,
                                              const Function& function) {
  const Graph& body = model.graph(function.body);
  if (call.inputs.size() > body.inputs.size() || call.outputs.size() > body.outputs.size()) {
    return "it has more inputs or outputs than its function";
  }
  if (!call.subgraphs().empty() || std::ranges::any_of(function.defaults, [](const Attribute& attribute) {
        return std::holds_alternative<std::monostate>(attribute.content);
      })) {
    return "its function takes a graph, a type or a sparse tensor as an attribute";
  }
  if (!versionOf(model.header().opsets, "")) return "the model does not import the standard operators";
  for (std::size_t index = 0; index < body.inputs.size(); ++index) {
    if (!call.input(index) && !model.value(body.inputs[index].value).outputOf.empty())
      return "its function returns an input that the call leaves out";
  }
  std::optional<std::string> obstacle = obstacleToCopying(model, function.body);
  forEachNode(model, function.body, [&](NodeId id) {
    if (!meansTheSameInModel(model, function, model.node(id))) {
      obstacle = fmt::format("its function uses {} from an opset that the model does not import",
                             model.node(id).opType);
    }
  });
  return obstacle;
}

/// Counts the calls of each function as they come and go, so that the last one can take its function along.
class InlineCalls {
 public:
  Outcome operator()(Rewriter& graph, NodeId id) {
    const Model& model = graph.model();
    const Function& function = *model.calledFunction(graph.node(id));
    if (auto obstacle = obstacleToInlining(model, graph.node(id), function))
      return Outcome::declined(std::move(*obstacle));
    const bool isLast = isLastCall(model, id, function);
    Inliner(graph, id, function.body, &function).run();
    if (isLast) graph.removeFunction(function);
    return Outcome::applied();
  }

 private:
  /// Asked before any change, so that the counts stay right if the rewrite is taken back.
  bool isLastCall(const Model& model, NodeId id, const Function& function) {
    for (; indexed_ < model.nodeIdCount(); ++indexed_) {
      if (const Function* called = model.calledFunction(model.node(NodeId::at(indexed_))))
        calls_[called].push_back(NodeId::at(indexed_));
    }
    if (functionOfBody_.empty()) {
      for (const Function& each : model.functions()) functionOfBody_[each.body] = &each;
    }
    const auto isGone = [&](NodeId call) {
      GraphId root = model.node(call).graph;
      while (model.graph(root).parent) root = model.graph(root).parent;
      return !model.node(call).present || (root != Model::kMainGraph && !functionOfBody_.at(root)->present);
    };
    std::vector<NodeId>& calls = calls_[&function];
    while (isGone(calls.back())) calls.pop_back();
    return std::all_of(calls.rbegin(), calls.rend(), [&](NodeId call) { return call == id || isGone(call); });
  }

  std::unordered_map<const Function*, std::vector<NodeId>> calls_;
  std::unordered_map<GraphId, const Function*> functionOfBody_;
  std::size_t indexed_ = 0;
};

Outcome inlineBranch(Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  const std::optional<bool> condition = graph.facts().branchTaken(id);
  if (!condition) return Outcome::noMatch();
  const GraphId branch =
      graph.attributesOf(node).required<GraphId>(*condition ? "then_branch" : "else_branch");
  if (auto obstacle = obstacleToCopying(graph.model(), branch))
    return Outcome::declined(std::move(*obstacle));
  Inliner(graph, id, branch, nullptr).run();
  graph.removeOrphansOf(id);
  return Outcome::applied();
}

bool isAlwaysTrue(const Rewriter& graph, ValueId id) {
  const std::optional<Tensor>& known = graph.facts().of(id).constant;
  return known && known->count() == 1 && toScalar(*known) != 0;
}

/// Exporters build indices and shapes in a Loop over the axes. Once it is unrolled, nearly all of that folds.
Outcome unrollLoop(Rewriter& graph, NodeId id) {
  constexpr std::int64_t kMostIterations = 8;
  constexpr std::int64_t kIdentityTakesSequencesSince = 14;
  const Node& node = graph.node(id);
  const std::int64_t iterations = node.input(0) ? graph.call(id).soleElement(0).number().value_or(-1) : -1;
  const GraphId bodyId = graph.attributesOf(node).required<GraphId>("body");
  const Graph& body = graph.model().graph(bodyId);
  const bool onlyCarries = node.inputs.size() == node.outputs.size() + 2 &&
                           body.inputs.size() == node.inputs.size() &&
                           body.outputs.size() == node.outputs.size() + 1;
  if (iterations < 0 || iterations > kMostIterations || !onlyCarries ||
      graph.opset() < kIdentityTakesSequencesSince)
    return Outcome::noMatch();

  const auto isFloat = [&](ValueId value) {
    return isFloating(graph.typeOf(value)) && !graph.constant(value);
  };
  const auto isSequence = [&](ValueId value) {
    return graph.producer(value, "SequenceEmpty") || graph.producer(value, "SequenceConstruct");
  };
  const std::vector<ValueId> sources = dependencies(graph.model(), node);
  if (std::ranges::any_of(sources, isFloat) || std::ranges::none_of(node.inputs, isSequence))
    return Outcome::noMatch();
  ValueId goesOn = body.outputs[0].value;
  if (const NodeId copy = graph.producer(goesOn, "Identity")) goesOn = graph.node(copy).input(0);
  if ((node.input(1) && !isAlwaysTrue(graph, node.input(1))) ||
      (goesOn != body.inputs[1].value && !isAlwaysTrue(graph, goesOn)))
    return Outcome::declined("it may end early");
  if (auto obstacle = obstacleToCopying(graph.model(), bodyId))
    return Outcome::declined(std::move(*obstacle));
  // Only the declaration tells which shape the body expects its counter and its condition in.
  if (!body.inputs[0].declared.shape || body.inputs[1].declared.shape != Dims()) return Outcome::noMatch();
  Inliner(graph, id, bodyId, nullptr).unroll(iterations, Shape(body.inputs[0].declared.shape->size(), 1));
  graph.removeOrphansOf(id);
  return Outcome::applied();
}

}  // namespace

OptimizerSet inliningSet() {
  return OptimizerSet("Inlining")
      .declareFactory(
          {.name = "inline-functions",
           .title = "Inline functions",
           .description =
               "Replaces a call of a local function with its body, which the other rules can then reduce.",
           .appliesTo = {"FunctionCall"},
           .level = Level::Essential},
          [](const ReduceOptions&) { return InlineCalls(); })
      .declare({.name = "known-if",
                .title = "Resolve If",
                .description =
                    "Replaces an If with the branch that it takes for every input on which the model runs.",
                .appliesTo = {"If"}},
               inlineBranch)
      .declare(
          {.name = "unroll-loop",
           .title = "Unroll Loop",
           .description =
               "Unrolls a Loop of up to eight fixed iterations that builds sizes or indices with a sequence.",
           .appliesTo = {"Loop"}},
          unrollLoop);
}

}  // namespace gw
