#include "core/reduce/rewriter.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/base/overloaded.h"

namespace gw {

Rewriter::Rewriter(Model& model, const FactTable& facts, ReduceOptions options)
    : model_(model),
      facts_(facts),
      options_(std::move(options)),
      opset_(versionOf(model.header().opsets, "").value_or(0)) {}

BoundOperator Rewriter::operatorOf(NodeId id) const {
  if (id.index >= std::ssize(operators_)) operators_.resize(model_.nodeIdCount());
  std::optional<BoundOperator>& known = operators_[id.index];
  if (!known) known = gw::operatorOf(model_, node(id));
  return *known;
}

const Dims* Rewriter::shapeOf(ValueId id) const {
  const std::optional<Dims>& shape = facts_.of(id).shape;
  return shape ? &*shape : nullptr;
}

std::optional<std::int64_t> Rewriter::rankOf(ValueId id) const {
  const Dims* shape = shapeOf(id);
  return shape ? std::optional(std::ssize(*shape)) : std::nullopt;
}

bool Rewriter::isValid(NodeId id, const OperatorClass& operatorClass) const {
  // A node that lacks an input is of unknown class, although it still has its operator's name.
  const BoundOperator op = operatorOf(id);
  return op.isA(operatorClass) && !op.isA(classes::kUnknown) && !facts_.contradictions().contains(id);
}

const Tensor* Rewriter::constant(ValueId id) const {
  if (!id) return nullptr;
  const Value& stored = value(id);
  if (stored.isConstant()) return stored.weight->isReadable() ? &stored.weight->tensor : nullptr;
  const std::optional<Tensor>& known = facts_.of(id).constant;
  return known && stored.producer && node(stored.producer).is("Constant") ? &*known : nullptr;
}

NodeId Rewriter::producer(ValueId id, const OperatorClass& operatorClass) const {
  const NodeId found = id ? value(id).producer : NodeId();
  return found && isValid(found, operatorClass) ? found : NodeId();
}

NodeId Rewriter::producer(ValueId id, std::string_view opType) const {
  const OperatorClass* operatorClass = OperatorRegistry::standard().classNamed(opType);
  if (!operatorClass) throw std::logic_error("there is no operator " + std::string(opType));
  return producer(id, *operatorClass);
}

NodeId Rewriter::soleReader(ValueId id) const {
  const Value& read = value(id);
  if (read.uses.size() != 1 || !read.outputOf.empty() || read.pinned) return {};
  return node(read.uses[0].node).graph == read.graph ? read.uses[0].node : NodeId();
}

std::optional<std::string> Rewriter::obstacleToReplacing(ValueId from, ValueId to) const {
  const Value& old = value(from);
  const Value& next = value(to);
  if (old.pinned) return "a quantization note refers to its result by name";
  if (old.outputOf.empty()) return std::nullopt;
  const bool ownOutput = std::ranges::all_of(old.outputOf, [&](GraphId graph) { return graph == old.graph; });
  if (!ownOutput || next.graph != old.graph) return "a subgraph's output must be produced inside it";
  if (next.isInput || next.pinned || !next.outputOf.empty()) {
    return "its result is an output, and one tensor cannot have two names";
  }
  return std::nullopt;
}

ValueId Rewriter::addValue(GraphId graph, const std::string& name) {
  if (!valueNames_) valueNames_ = UniqueNames::ofValues(model_);
  return model_.addValue(graph, valueNames_->take(name));
}

ValueId Rewriter::addWeight(GraphId graph, const std::string& name, Tensor tensor) {
  const ValueId id = addValue(graph, name);
  setWeight(id, store(std::move(tensor)));
  return id;
}

NodeId Rewriter::addNode(Node node) {
  if (!nodeNames_) nodeNames_ = UniqueNames::ofNodes(model_);
  if (!node.name.empty()) node.name = nodeNames_->take(node.name);
  const NodeId id = model_.addNode(std::move(node));
  perform(edits::NodePresence{id, true});
  return id;
}

GraphId Rewriter::addSubgraph(GraphId parent, const Graph& like) {
  const GraphId id = model_.addGraph(parent);
  model_.editGraph(id).name = like.name;
  model_.editGraph(id).extras = like.extras;
  return id;
}

void Rewriter::addSubgraphOutput(GraphId subgraph, Port port) {
  const ValueId result = std::exchange(port.value, {});
  std::vector<Port>& outputs = model_.editGraph(subgraph).outputs;
  outputs.push_back(std::move(port));
  perform(edits::Output{subgraph, outputs.size() - 1, {}, result});
}

void Rewriter::setWeight(ValueId id, StoredTensorPtr weight) {
  if (value(id).producer || value(id).isInput)
    throw std::logic_error("'" + value(id).name + "' is defined already");
  perform(edits::Weight{id, value(id).weight, std::move(weight)});
}

void Rewriter::remove(NodeId id) {
  if (!node(id).present) throw std::logic_error(model_.describe(id) + " was removed already");
  perform(edits::NodePresence{id, false});
  for (const GraphId subgraph : node(id).subgraphs()) {
    const Graph& graph = model_.graph(subgraph);
    for (std::size_t index = 0; index < graph.outputs.size(); ++index) {
      perform(edits::Output{subgraph, index, graph.outputs[index].value, {}});
    }
    for (const NodeId inner : graph.nodes) {
      if (node(inner).present) remove(inner);
    }
  }
}

void Rewriter::removeOrphansOf(NodeId removed) {
  const auto isUsed = [&](ValueId output) { return output && value(output).isUsed(); };
  for (std::vector<ValueId> pending = node(removed).inputs; !pending.empty();) {
    const NodeId id = pending.back() ? value(pending.back()).producer : NodeId();
    pending.pop_back();
    if (!id || std::ranges::any_of(node(id).outputs, isUsed)) continue;
    if (!operatorOf(id).definition || operatorOf(id).isA(classes::kControlFlow)) continue;
    remove(id);
    std::ranges::copy(node(id).inputs, std::back_inserter(pending));
  }
}

void Rewriter::removeFunction(const Function& function) {
  perform(edits::FunctionRemoval{static_cast<std::size_t>(&function - model_.functions().data())});
}

NodeId Rewriter::replace(NodeId old, Node replacement) {
  if (!node(old).subgraphs().empty())
    throw std::logic_error("a node's subgraphs do not survive its replacement");
  remove(old);
  replacement.graph = node(old).graph;
  replacement.position = node(old).position;
  if (replacement.name != node(old).name) return addNode(std::move(replacement));
  const NodeId id = model_.addNode(std::move(replacement));
  perform(edits::NodePresence{id, true});
  return id;
}

void Rewriter::replaceUses(ValueId from, ValueId to) {
  if (const auto obstacle = obstacleToReplacing(from, to)) throw std::logic_error(*obstacle);
  const Value& old = value(from);
  if (from == to) return;
  while (!old.uses.empty()) perform(edits::Input{old.uses.back(), from, to});
  if (old.outputOf.empty()) return;
  const std::vector<Port>& ports = model_.graph(old.graph).outputs;
  for (std::size_t index = 0; index < ports.size(); ++index) {
    if (ports[index].value == from) perform(edits::Output{old.graph, index, from, to});
  }
  // The names are exchanged, so that they stay unique even if `from` lives on.
  const std::string outputName = old.name;
  perform(edits::Name{from, outputName, value(to).name});
  perform(edits::Name{to, value(to).name, outputName});
}

void Rewriter::perform(Edit edit) {
  applyEdit(edits_.emplace_back(std::move(edit)), model_);
}

std::vector<ValueId> Rewriter::touchedValues() const {
  std::vector<ValueId> touched;
  for (const Edit& edit : edits_) {
    std::visit(Overloaded{[&](const edits::NodePresence& e) {
                            std::ranges::copy(node(e.node).inputs, std::back_inserter(touched));
                            std::ranges::copy(node(e.node).outputs, std::back_inserter(touched));
                          },
                          [&](const edits::Input& e) { touched.insert(touched.end(), {e.before, e.after}); },
                          [&](const edits::Output& e) { touched.insert(touched.end(), {e.before, e.after}); },
                          [&](const edits::Weight& e) { touched.push_back(e.value); }, [](const auto&) {}},
               edit);
  }
  std::erase(touched, ValueId());
  return touched;
}

std::vector<NodeId> Rewriter::findHeirs(const Rewrite& rewrite) const {
  std::vector<NodeId> heirs = heirs_.empty() ? rewrite.addedNodes() : heirs_;
  if (!heirs.empty()) return heirs;
  heirs = rewrite.rewiredNodes();
  for (const ValueId weight : rewrite.addedWeights()) {
    for (const Use use : value(weight).uses) heirs.push_back(use.node);
  }
  return heirs;
}

Rewrite Rewriter::commit() {
  for (const ValueId id : touchedValues()) {
    const Value& touched = value(id);
    if (touched.isUsed() && !touched.isDefined())
      throw std::logic_error("it left '" + touched.name + "' undefined");
    if (touched.isConstant() && !touched.isUsed()) removeWeight(id);
  }
  Rewrite rewrite{.edits = std::exchange(edits_, {})};
  rewrite.heirs = findHeirs(rewrite);
  heirs_.clear();
  return rewrite;
}

void Rewriter::rollBack() {
  for (; !edits_.empty(); edits_.pop_back()) revertEdit(edits_.back(), model_);
  heirs_.clear();
}

}  // namespace gw
