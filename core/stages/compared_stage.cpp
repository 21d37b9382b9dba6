#include "core/compare/model_difference.h"
#include "core/onnx/model_file.h"
#include "core/stages/stage.h"

namespace gw {

constexpr Stage kComparedStage{
    .id = StageId::Compared,
    .isAskedFor = [](const Recipe& recipe) { return !recipe.comparedWith.empty(); },
    .isAskedTheSame = [](const Recipe& a, const Recipe& b) { return a.comparedWith == b.comparedWith; },
    .run = [](const StageCall& call) -> StageResult {
      return {differenceBetween(call.input, loadModel(call.recipe.comparedWith, call.progress.slice(0, 0.5)),
                                call.progress.slice(0.5, 1))};
    }};

}  // namespace gw
