#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "core/graph/traversal.h"
#include "core/reduce/rewriter.h"
#include "core/reduce/rules/standard_sets.h"

namespace gw {
namespace {

/// Copies one function's body to one call.
class Inliner {
 public:
  Inliner(Rewriter& graph, NodeId callId, const Function& function)
      : graph_(graph),
        model_(graph.model()),
        call_(graph.node(callId)),
        function_(function),
        prefix_(model_.labelOf(callId) + '/') {}

  void run() {
    const Graph& body = model_.graph(function_.body);
    for (std::size_t index = 0; index < body.inputs.size(); ++index)
      copies_[body.inputs[index].value] = call_.input(index);
    // An output that is also an input or an earlier output needs a node to carry its name.
    std::vector<std::pair<ValueId, ValueId>> aliases;
    for (std::size_t index = 0; index < body.outputs.size(); ++index) {
      const ValueId result = call_.output(index);
      if (result && !copies_.emplace(body.outputs[index].value, result).second)
        aliases.emplace_back(body.outputs[index].value, result);
    }
    copyNodes(function_.body, call_.graph);
    for (const auto& [source, result] : aliases) {
      graph_.addNode({.opType = "Identity",
                      .inputs = {copies_.at(source)},
                      .outputs = {result},
                      .graph = call_.graph,
                      .position = call_.position});
    }
  }

 private:
  ValueId copyOf(ValueId original, GraphId target) {
    if (!original) return {};
    const auto [entry, isNew] = copies_.try_emplace(original);
    if (isNew) entry->second = graph_.addValue(target, prefix_ + model_.value(original).name);
    return entry->second;
  }

  void copyNodes(GraphId source, GraphId target) {
    for (const NodeId id : sortedNodes(model_, source)) {
      Node node = CallFrame(model_, call_, function_).bind(model_.node(id));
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
    const GraphId target = graph_.addSubgraph(parent, source);
    for (const ValueId value : source.values) {
      if (model_.value(value).weight) graph_.setWeight(copyOf(value, target), model_.value(value).weight);
    }
    for (const Port& port : source.inputs)
      graph_.addSubgraphInput(target, {copyOf(port.value, target), port.declared, port.extras});
    copyNodes(sourceId, target);
    for (const Port& port : source.outputs)
      graph_.addSubgraphOutput(target, {copyOf(port.value, target), port.declared, port.extras});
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
  const Node& call_;
  const Function& function_;
  std::string prefix_;
  std::unordered_map<ValueId, ValueId> copies_;
};

/// Whether a node of the body would mean the same under the model's opsets as under the function's.
bool meansTheSameInModel(const Model& model, const Function& function, const Node& node) {
  const std::optional<std::int64_t> outside = versionOf(model.header().opsets, node.domain);
  const std::optional<std::int64_t> inside = versionOf(function.opsets, node.domain);
  if (!outside || !inside) return false;
  if (*outside == *inside || model.calledFunction(node)) return true;
  const OperatorDefinition* definition = OperatorRegistry::standard().find(node.domain, node.opType);
  return definition && definition->versionAt(*inside) != 0 &&
         definition->versionAt(*inside) == definition->versionAt(*outside);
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
  for (const GraphId nested : graphsWithin(model, function.body)) {
    for (const ValueId id : model.graph(nested).values) {
      const Value& value = model.value(id);
      if (value.pinned || (value.weight && value.isInput))
        return fmt::format("'{}' in its function cannot be copied", value.name);
    }
  }
  std::optional<std::string> obstacle;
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
    graph.remove(id);
    Inliner(graph, id, function).run();
    removeIfUncalled(graph, function);
    return Outcome::applied();
  }

 private:
  void removeIfUncalled(Rewriter& graph, const Function& function) {
    const Model& model = graph.model();
    for (; indexed_ < model.nodeIdCount(); ++indexed_) {
      if (const Function* called = model.calledFunction(model.node(NodeId::at(indexed_))))
        calls_[called].push_back(NodeId::at(indexed_));
    }
    const auto isGone = [&](NodeId call) {
      GraphId root = model.node(call).graph;
      while (model.graph(root).parent) root = model.graph(root).parent;
      return !model.node(call).present || removedBodies_.contains(root);
    };
    std::vector<NodeId>& calls = calls_[&function];
    while (!calls.empty() && isGone(calls.back())) calls.pop_back();
    if (!calls.empty()) return;
    graph.removeFunction(function);
    removedBodies_.insert(function.body);
  }

  std::unordered_map<const Function*, std::vector<NodeId>> calls_;
  std::set<GraphId> removedBodies_;
  std::size_t indexed_ = 0;
};

}  // namespace

OptimizerSet functionSet() {
  return OptimizerSet("Functions")
      .declareFactory(
          {.name = "inline-functions",
           .title = "Inline functions",
           .description =
               "Replaces a call of a local function with its body, which the other rules can then reduce.",
           .appliesTo = {"FunctionCall"},
           .level = Level::Essential},
          [](const ReduceOptions&) { return InlineCalls(); });
}

}  // namespace gw
