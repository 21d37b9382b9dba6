#include "core/graph/editor.h"

#include <algorithm>
#include <stdexcept>

#include "core/base/overloaded.h"

namespace gw {

GraphId Editor::addGraph(GraphId parent) {
  model_.graphs_.emplace_back().parent = parent;
  return GraphId::at(model_.graphs_.size() - 1);
}

ValueId Editor::addValue(GraphId graph, const std::string& name, Naming naming) {
  if (naming == Naming::Unique && !valueNames_) valueNames_ = UniqueNames::ofValues(model_);
  if (naming == Naming::Exact && valueNames_) valueNames_->reserve(name);
  model_.values_.push_back(
      {.name = naming == Naming::Unique ? valueNames_->take(name) : name, .graph = graph});
  return model_.graphs_[graph.index].values.emplace_back(ValueId::at(model_.values_.size() - 1));
}

NodeId Editor::addAbsentNode(Node node) {
  if (nodeNames_) nodeNames_->reserve(node.name);
  node.present = false;
  const GraphId graph = model_.nodes_.emplace_back(std::move(node)).graph;
  return model_.graphs_[graph.index].nodes.emplace_back(NodeId::at(model_.nodes_.size() - 1));
}

std::string Editor::takeNodeName(const std::string& wish) {
  if (!nodeNames_) nodeNames_ = UniqueNames::ofNodes(model_);
  return wish.empty() ? wish : nodeNames_->take(wish);
}

NodeId Editor::addNode(Node node, Naming naming) {
  if (naming == Naming::Unique) node.name = takeNodeName(node.name);
  const NodeId id = addAbsentNode(std::move(node));
  record(changes::NodePresence{id, true});
  return id;
}

void Editor::removeExcept(NodeId id, const std::vector<GraphId>& keptSubgraphs) {
  if (!node(id).present) throw std::logic_error(model_.describe(id) + " was removed already");
  record(changes::NodePresence{id, false});
  for (const GraphId subgraph : node(id).subgraphs()) {
    if (std::ranges::count(keptSubgraphs, subgraph) > 0) continue;
    const Graph& graph = model_.graph(subgraph);
    for (std::size_t index = 0; index < graph.outputs.size(); ++index) setOutput(subgraph, index, {});
    for (const NodeId inner : graph.nodes) {
      if (node(inner).present) remove(inner);
    }
  }
}

NodeId Editor::replace(NodeId old, Node replacement, Naming naming) {
  removeExcept(old, replacement.subgraphs());
  replacement.graph = node(old).graph;
  replacement.position = node(old).position;
  if (replacement.name == node(old).name) naming = Naming::Exact;
  return addNode(std::move(replacement), naming);
}

void Editor::setInput(Use use, ValueId value) {
  record(changes::Input{use, node(use.node).inputs[use.inputIndex], value});
}

void Editor::setPosition(NodeId id, std::int32_t position) {
  record(changes::Position{id, node(id).position, position});
}

ValueId Editor::addWeight(GraphId graph, const std::string& name, Tensor tensor) {
  const ValueId id = addValue(graph, name);
  setWeight(id, store(std::move(tensor)));
  return id;
}

void Editor::setWeight(ValueId id, StoredTensorPtr weight) {
  if (weight && value(id).producer) throw std::logic_error("'" + value(id).name + "' is defined already");
  record(changes::Weight{id, value(id).weight, std::move(weight)});
}

void Editor::rename(ValueId id, std::string name) {
  if (valueNames_) valueNames_->reserve(name);
  record(changes::Name{id, value(id).name, std::move(name)});
}

void Editor::pin(ValueId id) {
  if (!value(id).pinned) record(changes::Pin{id});
}

void Editor::addPort(PortSide side, Port port, GraphId graph) {
  record(changes::PortPresence{graph, side, model_.graph(graph).ports(side).size(), std::move(port), true});
}

void Editor::removePort(PortSide side, std::size_t index, GraphId graph) {
  record(changes::PortPresence{graph, side, index, model_.graph(graph).ports(side).at(index), false});
}

void Editor::removePorts(PortSide side, GraphId graph) {
  for (std::size_t index = model_.graph(graph).ports(side).size(); index-- > 0;)
    removePort(side, index, graph);
}

void Editor::declare(PortSide side, std::size_t index, TensorType type, GraphId graph) {
  Port port = model_.graph(graph).ports(side).at(index);
  record(changes::PortPresence{graph, side, index, port, false});
  port.declared = std::move(type);
  record(changes::PortPresence{graph, side, index, std::move(port), true});
}

void Editor::setOutput(GraphId graph, std::size_t index, ValueId value) {
  record(changes::Output{graph, index, model_.graph(graph).outputs[index].value, value});
}

void Editor::addFunction(Function function) {
  std::vector<Function>& all = model_.functions_;
  const auto nameAt = [&](std::size_t index) -> const std::string& { return all[index].name; };
  std::vector<std::size_t>& byName = model_.functionsByName_;
  byName.insert(std::ranges::upper_bound(byName, function.name, {}, nameAt), all.size());
  if (all.emplace_back(std::move(function)).present) record(changes::FunctionPresence{all.size() - 1, true});
}

void Editor::removeFunction(const Function& function) {
  record(changes::FunctionPresence{static_cast<std::size_t>(&function - model_.functions().data()), false});
}

void Editor::redefineFunction(std::size_t index, Function function) {
  record(changes::Definition{index, std::make_shared<const Function>(model_.functions()[index]),
                             std::make_shared<const Function>(std::move(function))});
}

void Editor::setNotes(GraphId graph, GraphNotes notes) {
  record(changes::Notes{graph, std::make_shared<const GraphNotes>(model_.graph(graph)),
                        std::make_shared<const GraphNotes>(std::move(notes))});
}

void Editor::setHeader(ModelHeader header) {
  record(changes::Header{std::make_shared<const ModelHeader>(model_.header()),
                         std::make_shared<const ModelHeader>(std::move(header))});
}

void Editor::setOpset(std::string_view domain, std::int64_t version) {
  ModelHeader header = model_.header();
  if (!versionOf(header.opsets, domain)) header.opsets.push_back({std::string(domain)});
  for (Opset& opset : header.opsets) {
    if (canonicalDomain(opset.domain) == canonicalDomain(domain)) opset.version = version;
  }
  setHeader(std::move(header));
}

void Editor::setProperty(const std::string& key, std::string value) {
  ModelHeader header = model_.header();
  const auto found = std::ranges::find(header.properties, key, &Property::key);
  (found == header.properties.end() ? header.properties.emplace_back(Property{key}) : *found).value =
      std::move(value);
  setHeader(std::move(header));
}

void Editor::revert(std::span<const Change> made) {
  std::for_each(made.rbegin(), made.rend(), [this](const Change& change) { perform(change, false); });
}

void Editor::record(Change change) {
  perform(changes_.emplace_back(std::move(change)), true);
}

void Editor::perform(const Change& change, bool forward) {
  const auto side = [forward](const auto& c) -> const auto& { return forward ? c.after : c.before; };
  std::visit(
      Overloaded{[&](const changes::NodePresence& c) { setPresent(c.node, c.present == forward); },
                 [&](const changes::FunctionPresence& c) {
                   model_.functions_[c.index].present = c.present == forward;
                 },
                 [&](const changes::Definition& c) { model_.functions_[c.function] = *side(c); },
                 [&](const changes::PortPresence& c) { setPresent(c, c.present == forward); },
                 [&](const changes::Input& c) {
                   trackUse(std::exchange(model_.nodes_[c.use.node.index].inputs[c.use.inputIndex], side(c)),
                            c.use, false);
                   trackUse(side(c), c.use, true);
                 },
                 [&](const changes::Output& c) {
                   trackOutput(std::exchange(model_.graphs_[c.graph.index].outputs[c.index].value, side(c)),
                               c.graph, false);
                   trackOutput(side(c), c.graph, true);
                 },
                 [&](const changes::Weight& c) { model_.values_[c.value.index].weight = side(c); },
                 [&](const changes::Name& c) { model_.values_[c.value.index].name = side(c); },
                 [&](const changes::Position& c) { model_.nodes_[c.node.index].position = side(c); },
                 [&](const changes::Pin& c) { model_.values_[c.value.index].pinned = forward; },
                 [&](const changes::Notes& c) {
                   static_cast<GraphNotes&>(model_.graphs_[c.graph.index]) = *side(c);
                 },
                 [&](const changes::Header& c) { model_.header_ = *side(c); }},
      change);
}

void Editor::setPresent(NodeId id, bool present) {
  Node& changed = model_.nodes_[id.index];
  changed.present = present;
  for (std::int32_t index = 0; index < std::ssize(changed.inputs); ++index)
    trackUse(changed.inputs[index], {id, index}, present);
  for (const ValueId output : changed.outputs) {
    if (output) model_.values_[output.index].producer = present ? id : NodeId();
  }
}

void Editor::setPresent(const changes::PortPresence& change, bool present) {
  Graph& graph = model_.graphs_[change.graph.index];
  std::vector<Port>& ports = change.side == PortSide::Input ? graph.inputs : graph.outputs;
  const auto at = ports.begin() + static_cast<std::ptrdiff_t>(change.index);
  present ? ports.insert(at, change.port) : ports.erase(at);
  if (change.side == PortSide::Output) return trackOutput(change.port.value, change.graph, present);
  model_.values_[change.port.value.index].isInput = present;
}

void Editor::trackUse(ValueId value, Use use, bool reads) {
  if (!value) return;
  std::vector<Use>& uses = model_.values_[value.index].uses;
  if (reads) return uses.push_back(use);
  // A shared constant has thousands of readers, and the one that leaves is usually among the latest.
  *std::find(uses.rbegin(), uses.rend(), use) = uses.back();
  uses.pop_back();
}

void Editor::trackOutput(ValueId value, GraphId graph, bool feeds) {
  if (!value) return;
  std::vector<GraphId>& graphs = model_.values_[value.index].outputOf;
  if (feeds) return graphs.push_back(graph);
  graphs.erase(std::ranges::find(graphs, graph));
}

}  // namespace gw
