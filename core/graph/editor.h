#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/graph/change.h"
#include "core/graph/unique_names.h"

namespace gw {

enum class Naming : std::uint8_t {
  Unique,  ///< The name is a wish, and gets a number if it is taken.
  Exact,
};

/// The only writer of a model. It records every change, so that each can be shown and taken back.
class Editor {
 public:
  /// The model must outlive it, and have no other editor that adds names meanwhile.
  explicit Editor(Model& model) : model_(model) {}

  const Model& model() const { return model_; }
  const Node& node(NodeId id) const { return model_.node(id); }
  const Value& value(ValueId id) const { return model_.value(id); }

  /// These hand out ids, which stay unused if what follows is taken back.
  GraphId addGraph(GraphId parent);
  ValueId addValue(GraphId graph, const std::string& name, Naming naming = Naming::Unique);
  NodeId addAbsentNode(Node node);
  std::string takeNodeName(const std::string& wish);

  NodeId addNode(Node node, Naming naming = Naming::Unique);
  /// Also removes what its subgraphs hold.
  void remove(NodeId id) { removeExcept(id, {}); }
  /// The replacement is usually a changed copy of the old node, whose name, outputs and subgraphs it then
  /// keeps.
  NodeId replace(NodeId old, Node replacement, Naming naming = Naming::Unique);
  void setInput(Use use, ValueId value);
  void setPosition(NodeId id, std::int32_t position);

  ValueId addWeight(GraphId graph, const std::string& name, Tensor tensor);
  /// For a value without a producer. Null removes the weight.
  void setWeight(ValueId id, StoredTensorPtr weight);
  void rename(ValueId id, std::string name);
  void pin(ValueId id);

  void addPort(PortSide side, Port port, GraphId graph = Model::kMainGraph);
  void removePort(PortSide side, std::size_t index, GraphId graph = Model::kMainGraph);
  void removePorts(PortSide side, GraphId graph = Model::kMainGraph);
  void declare(PortSide side, std::size_t index, TensorType type, GraphId graph = Model::kMainGraph);
  void setOutput(GraphId graph, std::size_t index, ValueId value);

  void addFunction(Function function);
  void removeFunction(const Function& function);
  /// Its name must stay.
  void redefineFunction(std::size_t index, Function function);

  void setNotes(GraphId graph, GraphNotes notes);
  void setHeader(ModelHeader header);
  /// These add the entry, or replace the one with that key. Neither touches a node.
  void setOpset(std::string_view domain, std::int64_t version);
  void setProperty(const std::string& key, std::string value);

  /// What was done since the last `takeChanges` or `rollBack`.
  const std::vector<Change>& changes() const { return changes_; }
  std::vector<Change> takeChanges() { return std::exchange(changes_, {}); }
  void rollBack() { revert(takeChanges()); }
  /// Takes back changes that were the last ones made to the model.
  void revert(std::span<const Change> made);

 private:
  void removeExcept(NodeId id, const std::vector<GraphId>& keptSubgraphs);
  void record(Change change);
  void perform(const Change& change, bool forward);
  void setPresent(NodeId id, bool present);
  void setPresent(const changes::PortPresence& change, bool present);
  void trackUse(ValueId value, Use use, bool reads);
  void trackOutput(ValueId value, GraphId graph, bool feeds);

  Model& model_;
  std::vector<Change> changes_;
  /// Collected when the first unique name is asked for.
  std::optional<UniqueNames> valueNames_;
  std::optional<UniqueNames> nodeNames_;
};

}  // namespace gw
