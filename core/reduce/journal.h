#pragma once

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

#include "core/graph/model.h"

namespace gw {

/// The smallest changes to a model. Each can be made and taken back.
namespace edits {

struct NodePresence {
  NodeId node;
  bool present;
};
struct Input {
  Use use;
  ValueId before;
  ValueId after;
};
struct Output {
  GraphId graph;
  std::size_t index;
  ValueId before;
  ValueId after;
};
struct Weight {
  ValueId value;
  StoredTensorPtr before;
  StoredTensorPtr after;
};
struct Name {
  ValueId value;
  std::string before;
  std::string after;
};
struct FunctionRemoval {
  std::size_t index;
};

}  // namespace edits

using Edit = std::variant<edits::NodePresence, edits::Input, edits::Output, edits::Weight, edits::Name,
                          edits::FunctionRemoval>;

void applyEdit(const Edit& edit, Model& model);
void revertEdit(const Edit& edit, Model& model);

/// What a rule is asked about: a node or a weight.
struct Subject {
  NodeId node;
  ValueId weight;
};

/// One successful application of one rule.
struct Rewrite {
  std::string rule;
  Subject subject;
  /// The subject's name, or that of its first result, at the time.
  std::string tensor;
  int pass = 0;
  std::vector<Edit> edits;
  /// The nodes that now do the removed nodes' work, or that read its result.
  std::vector<NodeId> heirs;

  std::vector<NodeId> removedNodes() const;
  std::vector<NodeId> addedNodes() const;
  /// Nodes that were given another input.
  std::vector<NodeId> rewiredNodes() const;
  std::vector<ValueId> removedWeights() const;
  std::vector<ValueId> addedWeights() const;
};

using Journal = std::vector<Rewrite>;

/// The model as it stood after the first `count` rewrites, given the model after all of them.
Model modelAfter(std::size_t count, const Journal& journal, Model reduced);

}  // namespace gw
