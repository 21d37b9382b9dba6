#include "core/stages/analysis.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/onnx/model_file.h"
#include "core/quantize/judge.h"
#include "core/run/executor.h"
#include "core/run/inner_values.h"
#include "core/run/trial_inputs.h"
#include "core/stages/fitting.h"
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

Footprint footprintOf(const StagedModel& staged, const Bindings& sizes, const PlanOptions& options,
                      const Progress& progress) {
  constexpr std::int64_t kLargestToEncode = std::int64_t{256} << 20U;
  Footprint footprint{.arenaBytes = arenaOf(staged.model, sizes, options, progress)};
  if (staged.statistics.weightBytes <= kLargestToEncode)
    footprint.fileBytes = std::ssize(serializeModel(staged.model));
  return footprint;
}

Verification verifyStage(const StagedModel& staged, const Recipe& recipe, const ImageDecoder& decodeImage,
                         const Progress& progress) {
  const Model& before = staged.input->model;
  requireDataUnchanged(before);
  requireDataUnchanged(staged.model);
  if (staged.id() == StageId::Quantized || (staged.isComparison() && isNarrowerThan(staged.model, before)))
    return measureModels(before, staged.model, recipe.quantize.settings, recipe.bindings, decodeImage,
                         progress);
  // One core is left for whoever is waiting.
  VerifyOptions options{.bindings = recipe.bindings,
                        .tolerance = recipe.tolerance,
                        .threads = std::max(availableThreads() - 1, 1)};
  if (!recipe.inputsFile.empty())
    options.inputs = sampleInputs(before, recipe.inputsFile, recipe.bindings, decodeImage);
  if (staged.isComparison()) return compareModels(before, staged.model, options, progress);
  return verifyReduction(before, staged, options, progress);
}

}  // namespace

bool isNarrowerThan(const Model& model, const Model& original) {
  const auto narrowBytesOf = [](const Model& one) {
    std::int64_t bytes = 0;
    for (const ValueId id : one.graph().values) {
      const StoredTensorPtr& weight = one.value(id).weight;
      if (weight && weight->tensor.type() != ElementType::Bool && bitsOf(weight->tensor.type()) <= 16)
        bytes += weight->tensor.byteSize();
    }
    return bytes;
  };
  return narrowBytesOf(model) > 0 && narrowBytesOf(original) == 0;
}

Verification measureModels(const Model& original, const Model& other, const StudySettings& settings,
                           const Bindings& sizes, const ImageDecoder& decodeImage, const Progress& progress) {
  const SampleSet samples(original, settings, sizes, decodeImage, progress.slice(0, 0));
  const Judge judge(original, samples, settings.images, availableThreads(), progress.slice(0, 0.5));
  Verification result{.verdict = Verdict::Measured,
                      .notes = samples.warnings,
                      .measured = judge.measureAndScore(other, progress.slice(0.5, 1))};
  if (const std::optional<Bindings> usual = suggestedSizes(original, sizes)) result.sizes = {*usual};
  for (const PartFidelity& part : result.measured->parts) {
    if (std::isfinite(part.noise)) continue;
    result.verdict = Verdict::Differs;
    result.reason = fmt::format("the output '{}' has NaNs, infinite values or another shape", part.name);
  }
  return result;
}

std::shared_ptr<const FactTable> inferShapes(const std::shared_ptr<const Model>& model,
                                             const Bindings& bindings, const Progress& progress) {
  requireDataUnchanged(*model);
  const auto both = std::make_shared<std::pair<std::shared_ptr<const Model>, FactTable>>(
      model, FactTable::trustingDeclarations(*model, bindings, progress));
  return {both, &both->second};
}

Verification verifyWithRecipe(const StagedModel& reduced, const Recipe& recipe,
                              const ImageDecoder& decodeImage, const Progress& progress) {
  if (reduced.id() == StageId::Edited)
    return {.reason = "each edit has a check of its own, in the list of edits"};
  try {
    const StagedModel* reduction = reduced.isComparison() ? nullptr : reduced.input->at(StageId::Reduced);
    if (!reduction) return verifyStage(reduced, recipe, decodeImage, progress);
    const Verification earlier =
        verifyWithRecipe(*reduced.input, recipe, decodeImage, progress.slice(0, 0.5));
    if (earlier.verdict == Verdict::Differs)
      return {.verdict = Verdict::Differs, .reason = "at an earlier stage, " + earlier.reason};
    Verification own = verifyStage(reduced, recipe, decodeImage, progress.slice(0.5, 1));
    if (earlier.verdict != Verdict::Verified)
      own.notes.push_back(fmt::format("The stage before is {}.", earlier.summary()));
    return own;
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
  Costs costs{sizes, measureCost(original, sizes, progress.slice(0, 0.5)),
              measureCost(reduced.model, sizes, progress.slice(0.5, 1))};
  // Tiles are chosen for one planner, and another may gain nothing from them.
  const PlanOptions options =
      reduced.id() == StageId::Fitted ? fittingOptionsOf(reduced.recipe) : PlanOptions();
  if (reduced.id() > StageId::Reduced)
    costs.footprints = {footprintOf(*reduced.input, sizes, options, progress.slice(1, 1)),
                        footprintOf(reduced, sizes, options, progress.slice(1, 1))};
  return costs;
}

}  // namespace gw
