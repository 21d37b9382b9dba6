#pragma once

#include "core/stages/recipe.h"

namespace gw {

struct StageCall {
  const Model& input;
  const Recipe& recipe;
  const std::vector<OptimizerSet>& ruleSets;
  Progress progress;
};

/// One step from the opened model towards the one that is saved.
struct Stage {
  /// One that is not asked for passes its input on.
  bool (*isAskedFor)(const Recipe&);
  /// Whether it would make the same of one input under both recipes.
  bool (*isAskedTheSame)(const Recipe&, const Recipe&);
  Derivation (*run)(const StageCall&);
};

extern const Stage kReducedStage;
/// Its model is another file, and its journal only the difference from that.
extern const Stage kComparedStage;

}  // namespace gw
