#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/graph/change.h"

namespace gw {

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
  std::vector<Change> changes;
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
