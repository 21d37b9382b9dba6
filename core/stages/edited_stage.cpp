#include "core/edit/editing.h"
#include "core/stages/pipeline.h"

namespace gw {

constexpr Stage kEditedStage{
    .id = StageId::Edited,
    .isAskedFor =
        [](const Recipe& recipe) {
          return recipe.comparedStage == StageId::Opened ? recipe.comparedWith.empty()
                                                         : !recipe.edits.empty();
        },
    .isAskedTheSame = [](const Recipe& a, const Recipe& b) { return a.edits == b.edits; },
    .run = [](const StageCall& call) -> StageResult {
      // One more edit is the usual change, and need not wait for the others again.
      const std::size_t done = call.earlier ? call.earlier->recipe.edits.size() : 0;
      if (done > 0 && settledInBoth(call.earlier->recipe.edits, call.recipe.edits) == done)
        return {applyEdits(*call.earlier, call.recipe.edits, done, call.progress)};
      return {applyEdits({call.input}, call.recipe.edits, 0, call.progress)};
    }};

}  // namespace gw
