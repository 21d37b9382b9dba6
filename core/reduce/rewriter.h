#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/graph/unique_names.h"
#include "core/ops/fact_table.h"
#include "core/reduce/journal.h"

namespace gw {

/// The only way to change a model. Every change is recorded, and stays provisional until it is committed.
class Rewriter {
 public:
  Rewriter(Model& model, const FactTable& facts) : model_(model), facts_(facts) {}

  const Model& model() const { return model_; }
  const Node& node(NodeId id) const { return model_.node(id); }
  const Value& value(ValueId id) const { return model_.value(id); }
  const FactTable& facts() const { return facts_; }
  BoundOperator operatorOf(NodeId id) const { return gw::operatorOf(model_, node(id)); }

  /// A weight that callers cannot replace, or the tensor of a Constant node. Otherwise null.
  const Tensor* constant(ValueId id) const;

  /// The node that produces a value, if it is a well-formed operator of that class.
  NodeId producer(ValueId id, const OperatorClass& operatorClass) const;
  NodeId producer(ValueId id, std::string_view opType) const;

  /// Whether removing `reader` would leave the value unused.
  bool isReadOnlyBy(ValueId id, NodeId reader) const;

  /// Why `replaceUses(from, to)` is not possible; nothing if it is.
  std::optional<std::string> obstacleToReplacing(ValueId from, ValueId to) const;

  /// Names are wishes, made unique if they are taken.
  ValueId addValue(GraphId graph, const std::string& name);
  ValueId addWeight(GraphId graph, const std::string& name, Tensor tensor);
  NodeId addNode(Node node);

  /// An empty graph for an attribute of a node that is about to be added.
  GraphId addSubgraph(GraphId parent, const Graph& like);
  void addSubgraphInput(GraphId subgraph, Port port) { model_.addInput(subgraph, std::move(port)); }
  void addSubgraphOutput(GraphId subgraph, Port port);

  /// Turns a value without a producer into a weight.
  void setWeight(ValueId id, StoredTensorPtr weight);
  void removeWeight(ValueId id) { setWeight(id, nullptr); }

  /// Also removes what its subgraphs hold. By the commit, its outputs must be unused or defined anew.
  void remove(NodeId id);
  void removeIfUnused(NodeId id);
  void removeFunction(const Function& function);

  /// The replacement is usually a changed copy of the old node, whose name and outputs it then keeps.
  NodeId replace(NodeId old, Node replacement);

  /// If `from` is a graph output, `to` takes over its name.
  void replaceUses(ValueId from, ValueId to);

  /// Names the node that takes over, where that is neither a new node nor a reader of the result.
  void creditTo(NodeId heir) { heirs_.push_back(heir); }

  bool hasChanges() const { return !edits_.empty(); }

  /// Drops the weights that the changes left unused. Throws, without rolling back, if a value that is still
  /// used has lost its definition.
  Rewrite commit();
  void rollBack();

 private:
  void perform(Edit edit);
  std::vector<ValueId> touchedValues() const;
  std::vector<NodeId> findHeirs(const Rewrite& rewrite) const;

  Model& model_;
  const FactTable& facts_;
  std::vector<Edit> edits_;
  std::vector<NodeId> heirs_;
  std::optional<UniqueNames> valueNames_;
  std::optional<UniqueNames> nodeNames_;
};

}  // namespace gw
