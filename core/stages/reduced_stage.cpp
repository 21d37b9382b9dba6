#include "core/base/error.h"
#include "core/stages/stage.h"

namespace gw {

constexpr Stage kReducedStage{
    .isAskedFor = [](const Recipe& recipe) { return recipe.comparedWith.empty(); },
    .isAskedTheSame = [](const Recipe& a, const Recipe& b) { return a.reduce == b.reduce; },
    .run =
        [](const StageCall& call) {
          for (const std::string& name : call.recipe.reduce.skippedRules) {
            if (!findRule(call.ruleSets, name))
              failUsage("there is no rule '{}'; 'graphwright rules' lists them", name);
          }
          return reduce(call.input, call.ruleSets, call.recipe.reduce,
                        {.progress = call.progress, .statesShapes = true});
        }};

}  // namespace gw
