#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/graph/journal.h"
#include "core/reduce/optimizer_set.h"

namespace gw {

/// Hears of every attempt, whether or not it changes anything.
class ReduceObserver {
 public:
  virtual ~ReduceObserver() = default;
  virtual void beforeAttempt(const Model& /*model*/, const RuleInfo& /*rule*/, Subject /*subject*/) {}
  virtual void afterAttempt(const Model& /*model*/, const RuleInfo& /*rule*/, Subject /*subject*/,
                            const Outcome& /*outcome*/) {}
};

/// A rule that matched a node of the result but left it alone.
struct NearMiss {
  std::string rule;
  std::string reason;
  std::int64_t neededOpset = 0;
  std::vector<NodeId> pattern;
};

/// A model, and the journal that led to it from another.
struct Derivation {
  /// Ids mean the same here as in the original, and removed nodes can still be looked up.
  Model model;
  Journal journal;
  int passes = 0;
  bool converged = true;
  std::vector<RuleFailure> failures;
  std::unordered_map<NodeId, std::vector<NearMiss>> nearMisses;
  /// Whole sentences on why less was done than usual, failures included.
  std::vector<std::string> warnings;
  /// By their index in the recipe, each with the reason.
  std::map<std::size_t, Error> skippedEdits;
};

struct DriverSettings {
  Progress progress;
  ReduceObserver* observer = nullptr;
  /// Stops rules that undo each other. The standard rules need about two rewrites per node.
  std::size_t maxRewritesPerNode = 20;
  /// Whether the result is meant for a file, where runtimes look for shapes.
  bool statesShapes = false;
};

/// What keeps a rewrite of `model`'s journal from happening in the next reduction.
Veto vetoOf(const Model& model, const Rewrite& rewrite);

/// Applies the sets' rules to a copy of the model until none applies anywhere.
Derivation reduce(const Model& original, const std::vector<OptimizerSet>& sets,
                  const ReduceOptions& options = {}, const DriverSettings& settings = {});

}  // namespace gw
