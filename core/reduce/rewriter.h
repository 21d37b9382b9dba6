#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/graph/editor.h"
#include "core/graph/journal.h"
#include "core/ops/call.h"
#include "core/ops/fact_table.h"
#include "core/reduce/rule.h"

namespace gw {

/// A node of the model with what is known about its inputs.
class KnownCall : private std::vector<const Facts*>, public Call {
 public:
  KnownCall(const Node& node, const BoundOperator& op, const FactTable& facts)
      : vector(facts.inputsOf(node)), Call(node, op, {data(), vector::size()}) {}
  using Call::size;

  KnownCall(const KnownCall&) = delete;
  KnownCall& operator=(const KnownCall&) = delete;
};

/// The editor that rules work with: it knows the facts, and its changes are provisional until they are
/// committed.
class Rewriter : public Editor {
 public:
  Rewriter(Model& model, const FactTable& facts, ReduceOptions options = {});

  const FactTable& facts() const { return facts_; }
  const ReduceOptions& options() const { return options_; }
  BoundOperator operatorOf(NodeId id) const;
  KnownCall call(NodeId id) const { return {node(id), operatorOf(id), facts_}; }
  Attributes attributesOf(const Node& of) const { return {model(), of}; }

  /// The version of the standard operators.
  std::int64_t opset() const { return opset_; }

  ElementType typeOf(ValueId id) const { return facts_.of(id).type; }
  /// Null or nothing if the rank is unknown.
  const Dims* shapeOf(ValueId id) const;
  std::optional<std::int64_t> rankOf(ValueId id) const;

  /// Whether it is a well-formed operator of that class, and can accept its inputs.
  bool isValid(NodeId id, const OperatorClass& operatorClass) const;

  /// A weight that callers cannot replace, or the tensor of a Constant node. Otherwise null.
  const Tensor* constant(ValueId id) const;

  /// The node that produces a value, if it is a valid operator of that class.
  NodeId producer(ValueId id, const OperatorClass& operatorClass) const;
  NodeId producer(ValueId id, std::string_view opType) const;

  /// Whether removing the readers would leave the value unused.
  template <class Nodes>
  bool isReadOnlyBy(ValueId id, const Nodes& readers) const {
    const Value& read = value(id);
    return read.outputOf.empty() && !read.pinned &&
           std::ranges::all_of(read.uses, [&](Use use) { return std::ranges::count(readers, use.node) > 0; });
  }

  /// The node of the value's own graph that reads it, if that is its one use.
  NodeId soleReader(ValueId id) const;

  /// Why `replaceUses(from, to)` is not possible; nothing if it is.
  std::optional<std::string> obstacleToReplacing(ValueId from, ValueId to) const;

  /// Removes the standard operators that computed a removed node's inputs and that nothing needs any more.
  void removeOrphansOf(NodeId removed);

  /// If `from` is a graph output, `to` takes over its name.
  void replaceUses(ValueId from, ValueId to);

  /// Names the node that takes over, where that is neither a new node nor a reader of the result.
  void creditTo(NodeId heir) { heirs_.push_back(heir); }

  bool hasChanges() const { return !changes().empty(); }

  /// Drops the weights that the changes left unused. Throws, without rolling back, if a value that is still
  /// used has lost its definition.
  Rewrite commit();
  void rollBack();

 private:
  std::vector<ValueId> touchedValues() const;
  std::vector<NodeId> findHeirs(const Rewrite& rewrite) const;

  const FactTable& facts_;
  ReduceOptions options_;
  std::int64_t opset_;
  mutable std::vector<std::optional<BoundOperator>> operators_;

  std::vector<NodeId> heirs_;
};

}  // namespace gw
