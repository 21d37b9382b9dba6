#pragma once

#include "core/ops/fact_table.h"

namespace gw {

/// What made-up inputs are made from.
struct Trial {
  Bindings sizes;
  std::uint64_t seed = 0;
  /// Inputs that hold one number everywhere.
  std::map<std::string, double> fills;
};

/// Which subgraphs of a model have run, and how to get to the others. The model must outlive it.
class Coverage {
 public:
  explicit Coverage(const Model& model);

  void noteRun(const std::set<GraphId>& graphs, const Trial& trial);
  /// The subgraphs that never ran although the graph around them did, and that a valid input may reach.
  std::vector<GraphId> missed() const;
  /// Variations of the trial that got nearest, built from the constants that its condition is computed with.
  std::vector<Trial> trialsTowards(GraphId graph) const;
  /// Those of `missed` that the other model does not have just so, as in "the else_branch of If 'gate'".
  std::vector<std::string> missedAndChangedFrom(const Coverage& other) const;

 private:
  std::map<GraphId, std::size_t> fingerprintsOfMissed() const;

  const Model& model_;
  /// Only for a model with subgraphs.
  std::optional<FactTable> facts_;
  std::map<GraphId, NodeId> holders_;
  std::map<GraphId, Trial> reachedBy_;
};

}  // namespace gw
