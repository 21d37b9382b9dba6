#include "core/stages/analysis.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/onnx/model_file.h"
#include "core/run/trial_inputs.h"

namespace gw {
namespace {

Bindings likelySizes(const Model& model, const Bindings& bindings) {
  try {
    return sizeCandidates(model, bindings).front();
  } catch (const Error&) {
    return bindings;  // An input of unknown rank leaves the costs that depend on it unknown.
  }
}

}  // namespace

std::shared_ptr<const FactTable> inferShapes(const std::shared_ptr<const Model>& model,
                                             const Bindings& bindings, const Progress& progress) {
  requireDataUnchanged(*model);
  const auto both = std::make_shared<std::pair<std::shared_ptr<const Model>, FactTable>>(
      model, FactTable(*model, bindings));
  both->second.inferAll(progress);
  return {both, &both->second};
}

Verification verifyWithRecipe(const ReducedModel& reduced, const Recipe& recipe, const Progress& progress) {
  try {
    requireDataUnchanged(reduced.original->model);
    requireDataUnchanged(reduced.reduction.model);
    // One core is left for whoever is waiting.
    VerifyOptions options{.bindings = recipe.bindings, .threads = std::max(availableThreads() - 1, 1)};
    if (!recipe.inputsFile.empty()) options.inputs = loadNpz(recipe.inputsFile);
    if (reduced.comparedWith)
      return compareModels(reduced.original->model, reduced.reduction.model, options, progress);
    return verifyReduction(reduced.original->model, reduced.reduction, options, progress);
  } catch (const Error& error) {
    return {.reason = error.what()};
  }
}

Costs measureCosts(const ReducedModel& reduced, const Bindings& bindings, const Verification& verification,
                   const Progress& progress) {
  const Model& original = reduced.original->model;
  requireDataUnchanged(original);
  const Bindings sizes =
      verification.sizes.empty() ? likelySizes(original, bindings) : verification.sizes.front();
  return {sizes, measureCost(original, sizes, progress.slice(0, 0.5)),
          measureCost(reduced.reduction.model, sizes, progress.slice(0.5, 1))};
}

}  // namespace gw
