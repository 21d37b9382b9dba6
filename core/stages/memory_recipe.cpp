#include "core/stages/memory_recipe.h"

#include <algorithm>

namespace gw {

MemoryRecipe MemoryRecipe::varied(Alternative alternative) const {
  MemoryRecipe other = *this;
  PlanOptions& changed = other.options;
  if (alternative == Alternative::OtherModel) other.plansOriginal = !plansOriginal;
  if (alternative == Alternative::OtherRuntime)
    changed.runtime = options.runtime == RuntimeKind::Any ? RuntimeKind::Firmware : RuntimeKind::Any;
  if (alternative == Alternative::Best) changed = options.following(Strategy::Best);
  if (alternative == Alternative::GreedyBySize) changed = options.following(Strategy::GreedyBySize);
  if (alternative == Alternative::AppendOnly) changed = options.following(Strategy::AppendOnly);
  if (alternative == Alternative::Views) changed.views = !options.views;
  if (alternative == Alternative::InPlace) changed.inPlace = !options.inPlace;
  if (alternative == Alternative::Reordering) changed.reorders = !options.reorders;
  if (alternative == Alternative::KeptInputs) changed.keepsInputs = !options.keepsInputs;
  if (alternative == Alternative::IntegerSteps) changed.runsIntegers = !options.runsIntegers;
  if (alternative == Alternative::Search)
    changed.placement = options.placement == Placement::Search ? Placement::Greedy : Placement::Search;
  return other;
}

std::vector<Alternative> alternativesTo(const MemoryRecipe& recipe, bool isModel, bool hasOtherModel) {
  using enum Alternative;
  if (isModel && recipe.options.runtime == RuntimeKind::TfliteMicro) return {OtherRuntime};
  if (isModel && recipe.options.runtime == RuntimeKind::Firmware)
    return hasOtherModel ? std::vector{OtherModel, OtherRuntime} : std::vector{OtherRuntime};
  std::vector<Alternative> alternatives;
  std::vector<MemoryRecipe> seen{recipe};
  for (const Alternative one :
       {OtherModel, Best, GreedyBySize, AppendOnly, Views, InPlace, Reordering, Search, KeptInputs}) {
    const MemoryRecipe varied = recipe.varied(one);
    const auto isSame = [&](const MemoryRecipe& other) {
      return isModel ? other == varied : other.options.placement == varied.options.placement;
    };
    if ((one == OtherModel && !hasOtherModel) || std::ranges::any_of(seen, isSame)) continue;
    seen.push_back(varied);
    alternatives.push_back(one);
  }
  return alternatives;
}

}  // namespace gw
