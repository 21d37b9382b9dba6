#include "core/reduce/rewriter.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/base/overloaded.h"

namespace gw {

Rewriter::Rewriter(Model& model, const FactTable& facts, ReduceOptions options)
    : Editor(model),
      facts_(facts),
      options_(std::move(options)),
      opset_(versionOf(model.header().opsets, "").value_or(0)) {}

BoundOperator Rewriter::operatorOf(NodeId id) const {
  if (id.index >= std::ssize(operators_)) operators_.resize(model().nodeIdCount());
  std::optional<BoundOperator>& known = operators_[id.index];
  if (!known) {
    known = gw::operatorOf(model(), node(id));
    if (known->definition && known->definition->isRuntimeSpecific) known->operatorClass = &classes::kOperator;
  }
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

void Rewriter::replaceUses(ValueId from, ValueId to) {
  if (const auto obstacle = obstacleToReplacing(from, to)) throw std::logic_error(*obstacle);
  const Value& old = value(from);
  if (from == to) return;
  while (!old.uses.empty()) setInput(old.uses.back(), to);
  if (old.outputOf.empty()) return;
  const std::vector<Port>& ports = model().graph(old.graph).outputs;
  for (std::size_t index = 0; index < ports.size(); ++index) {
    if (ports[index].value == from) setOutput(old.graph, index, to);
  }
  // The names are exchanged, so that they stay unique even if `from` lives on.
  const std::string outputName = old.name;
  rename(from, value(to).name);
  rename(to, outputName);
}

std::vector<ValueId> Rewriter::touchedValues() const {
  const auto becamePort = [this](ValueId id) {
    return std::ranges::any_of(changes(), [id](const Change& change) {
      const auto* presence = std::get_if<changes::PortPresence>(&change);
      return presence && presence->port.value == id;
    });
  };
  std::vector<ValueId> touched;
  for (const Change& change : changes()) {
    std::visit(
        Overloaded{[&](const changes::NodePresence& e) {
                     std::ranges::copy(node(e.node).inputs, std::back_inserter(touched));
                     std::ranges::copy(node(e.node).outputs, std::back_inserter(touched));
                   },
                   [&](const changes::Input& e) { touched.insert(touched.end(), {e.before, e.after}); },
                   [&](const changes::Output& e) { touched.insert(touched.end(), {e.before, e.after}); },
                   [&](const changes::PortPresence& e) { touched.push_back(e.port.value); },
                   [&](const changes::Weight& e) {
                     if (value(e.value).isInput && value(e.value).graph == Model::kMainGraph &&
                         !becamePort(e.value))
                       throw std::logic_error("it changed the default of '" + value(e.value).name + "'");
                     touched.push_back(e.value);
                   },
                   [](const auto&) {}},
        change);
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
    if (touched.isConstant() && !touched.isUsed()) setWeight(id, nullptr);
  }
  Rewrite rewrite{.changes = takeChanges()};
  rewrite.heirs = findHeirs(rewrite);
  heirs_.clear();
  return rewrite;
}

void Rewriter::rollBack() {
  Editor::rollBack();
  heirs_.clear();
}

}  // namespace gw
