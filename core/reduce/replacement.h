#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/reduce/rewriter.h"

namespace gw {

/// Puts new nodes in the place of one node. They are named after it and inherit its metadata.
class Replacement {
 public:
  Replacement(Rewriter& graph, NodeId old) : graph_(graph), id_(old), old_(graph.node(old)) {}

  ValueId constant(std::string_view role, Tensor tensor);
  ValueId integers(std::string_view role, const Ints& numbers) {
    return constant(role, Tensor::list(numbers));
  }

  /// A node without outputs, for `add` or `finish`.
  Node draft(const std::string& opType, std::vector<ValueId> inputs,
             std::vector<Attribute> attributes = {}) const;

  /// As an attribute or as an input, whichever the model's opset wants.
  void setList(Node& node, const Call::MovedList& list, const Ints& numbers);

  /// Adds a node with one new result.
  ValueId add(Node node);

  /// Swaps the old node for the last new one, which takes over its outputs unless it has its own, and removes
  /// what only the old one needed.
  Outcome finish(Node node);

 private:
  Rewriter& graph_;
  NodeId id_;
  const Node& old_;
};

/// Removes a node whose first output equals `source`, and points that output's readers there.
Outcome bypass(Rewriter& graph, NodeId id, ValueId source);

/// Replaces a node with a copy that has other inputs.
Outcome rewire(Rewriter& graph, NodeId id, std::vector<ValueId> inputs);

void setAttribute(Node& node, const std::string& name, Attribute::Content content);
void removeAttribute(Node& node, std::string_view name);

}  // namespace gw
