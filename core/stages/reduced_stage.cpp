#include "core/base/error.h"
#include "core/stages/stage.h"

namespace gw {

constexpr Stage kReducedStage{
    .id = StageId::Reduced,
    .isAskedFor = [](const Recipe& recipe) { return recipe.reaches(StageId::Reduced); },
    .isAskedTheSame = [](const Recipe& a,
                         const Recipe& b) { return a.reduce == b.reduce && a.pins == b.pins; },
    .run = [](const StageCall& call) -> StageResult {
      for (const std::string& name : call.recipe.reduce.skippedRules) {
        if (!findRule(call.ruleSets, name))
          failUsage("there is no rule '{}'; 'graphwright rules' lists them", name);
      }
      ReduceOptions options = call.recipe.reduce;
      options.pinnedNodes = call.recipe.pinnedIn(call.input);
      return {reduce(call.input, call.ruleSets, options, {.progress = call.progress, .statesShapes = true})};
    }};

}  // namespace gw
