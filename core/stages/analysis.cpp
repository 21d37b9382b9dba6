#include "core/stages/analysis.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/onnx/model_file.h"
#include "core/run/executor.h"
#include "core/run/inner_values.h"
#include "core/run/trial_inputs.h"
#include "core/stages/sample_inputs.h"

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
  both->second.trustDeclarations();
  both->second.inferAll(progress);
  return {both, &both->second};
}

Verification verifyWithRecipe(const StagedModel& reduced, const Recipe& recipe,
                              const ImageDecoder& decodeImage, const Progress& progress) {
  if (reduced.id() == StageId::Edited)
    return {.reason = "each edit has a check of its own, in the list of edits"};
  try {
    requireDataUnchanged(reduced.input->model);
    requireDataUnchanged(reduced.model);
    // One core is left for whoever is waiting.
    VerifyOptions options{.bindings = recipe.bindings,
                          .tolerance = recipe.tolerance,
                          .threads = std::max(availableThreads() - 1, 1)};
    if (!recipe.inputsFile.empty())
      options.inputs = sampleInputs(reduced.input->model, recipe.inputsFile, recipe.bindings, decodeImage);
    if (reduced.isComparison()) return compareModels(reduced.input->model, reduced.model, options, progress);
    return verifyReduction(reduced.input->model, reduced, options, progress);
  } catch (const Error& error) {
    return {.reason = error.what()};
  }
}

SampleRun::SampleRun(const Model& first, const Model& second, const Recipe& recipe,
                     const ImageDecoder& decodeImage, const Progress& progress)
    : before(sampleInputs(first, recipe.inputsFile, recipe.bindingsFor(first), decodeImage)),
      options{.threads = std::max(availableThreads() - 1, 1),
              .progress = progress,
              .maxSubgraphRuns = RunOptions::kTrialSubgraphRuns} {
  requireDataUnchanged(first);
  requireDataUnchanged(second);
  // Edits may rename the inputs or change them.
  const Counterparts counterparts(second, first);
  for (const Port& port : second.graph().inputs) {
    if (second.value(port.value).weight) continue;
    const auto old = std::ranges::find(first.graph().inputs, counterparts.of(port.value), &Port::value);
    if (old == first.graph().inputs.end() || old->declared.element != port.declared.element ||
        !before.contains(first.value(old->value).name)) {
      after = sampleInputs(second, recipe.inputsFile, recipe.bindingsFor(second), decodeImage);
      return;
    }
    after[second.value(port.value).name] = before.at(first.value(old->value).name);
  }
}

Costs measureCosts(const StagedModel& reduced, const Bindings& bindings,
                   const std::vector<Bindings>& verifiedSizes, const Progress& progress) {
  const Model& original = reduced.input->model;
  requireDataUnchanged(original);
  // Edits may change the inputs.
  if (reduced.id() == StageId::Edited) {
    const Bindings sizes =
        likelySizes(reduced.model, Recipe{.bindings = bindings}.bindingsFor(reduced.model));
    return {sizes,
            measureCost(original, likelySizes(original, Recipe{.bindings = sizes}.bindingsFor(original)),
                        progress.slice(0, 0.5)),
            measureCost(reduced.model, sizes, progress.slice(0.5, 1))};
  }
  const Bindings sizes = verifiedSizes.empty() ? likelySizes(original, bindings) : verifiedSizes.front();
  return {sizes, measureCost(original, sizes, progress.slice(0, 0.5)),
          measureCost(reduced.model, sizes, progress.slice(0.5, 1))};
}

}  // namespace gw
