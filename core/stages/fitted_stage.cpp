#include "core/base/error.h"
#include "core/stages/fitting.h"
#include "core/stages/pipeline.h"

namespace gw {
namespace {

StageResult runFitting(const StageCall& call) {
  const Recipe& recipe = call.recipe;
  const std::int64_t capacity = *recipe.capacity;
  Fitter::Fitted fitted = fitterFor(call.input, recipe, call.progress.slice(0, 0.1))
                              .within(capacity, call.progress.slice(0.1, 1));
  if (fitted.point.arenaBytes > capacity)
    refuse("no rewrite fits {}. {}", formatCount(capacity, "byte"), describeLeast(fitted.point));
  const FitPoint point = fitted.point;
  return {std::move(fitted), nullptr, point};
}

}  // namespace

constexpr Stage kFittedStage{
    .id = StageId::Fitted,
    .isAskedFor = [](const Recipe& recipe) { return recipe.capacity && recipe.reaches(StageId::Fitted); },
    .isAskedTheSame =
        [](const Recipe& a, const Recipe& b) {
          return a.capacity == b.capacity && a.bindings == b.bindings &&
                 fittingOptionsOf(a) == fittingOptionsOf(b);
        },
    .run = runFitting};

}  // namespace gw
