#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/reduce/driver.h"

namespace gw {

enum class Fate : std::uint8_t { None, Removed, Added, Changed };

/// Answers from the journal where nodes went and where they came from. The arguments must outlive it.
class Provenance {
 public:
  /// `result` is what the rewrites made of `original`.
  Provenance(const Model& original, const Model& result, std::span<const Rewrite> rewrites);
  Provenance(const Model& original, const Derivation& reduction)
      : Provenance(original, reduction.model, reduction.journal) {}

  bool isOriginal(NodeId node) const { return !node || original_.has(node); }

  /// A survivor is changed if it reads something else than before, or if its subgraphs were rewritten.
  Fate fateOf(NodeId node) const;

  /// Indices into the journal.
  std::optional<std::size_t> removedBy(NodeId node) const;
  std::optional<std::size_t> addedBy(NodeId node) const;

  /// The original's nodes that a rewrite acted on, directly or through nodes that earlier rewrites made.
  std::vector<NodeId> originsOf(std::size_t rewrite) const;

  /// The result's nodes that carry on what a rewrite produced. Empty if it only removed dead code.
  std::vector<NodeId> survivorsOf(std::size_t rewrite) const;

  /// A node itself if it is on that side, otherwise those of the rewrite that added or removed it.
  std::vector<NodeId> inOriginal(NodeId node) const;
  std::vector<NodeId> inResult(NodeId node) const;

 private:
  bool readsSomethingElse(NodeId node) const;
  bool hasRewrittenSubgraph(NodeId node) const;

  const Model& original_;
  const Model& result_;
  std::span<const Rewrite> rewrites_;
  std::vector<std::optional<std::size_t>> removedBy_;
  std::vector<std::optional<std::size_t>> addedBy_;
};

}  // namespace gw
