#include "ui/graph/document/model_analysis.h"

#include "core/base/parallel.h"
#include "core/edit/editing.h"
#include "core/onnx/model_file.h"

namespace gw {

void ModelAnalysis::follow(const std::shared_ptr<const Model>& before,
                           const std::shared_ptr<const Model>& after, const StagedModelPtr& result,
                           const StagedModelPtr& edited, const Recipe& recipe, bool wantsDepartures) {
  const auto shapesOf = [&](const std::shared_ptr<const Model>& model) {
    return model ? std::optional(ShapesKey{model, recipe.bindingsFor(*model)}) : std::nullopt;
  };
  asked_.reset();
  if (result)
    asked_ = {result,
              {.bindings = recipe.bindingsFor(result->input->model),
               .inputsFile = recipe.inputsFile,
               .tolerance = recipe.tolerance,
               .quantize = {.settings = recipe.quantize.settings}}};
  const bool isOtherStory = story_.follow(result ? std::optional(StoryKey{result}) : std::nullopt);
  const bool areOtherDepartures =
      departures_.follow(result ? std::optional(DeparturesKey{
                                      result, {.bindings = recipe.bindings, .inputsFile = recipe.inputsFile}})
                                : std::nullopt,
                         wantsDepartures);
  const bool isOtherBefore = before_.follow(shapesOf(before));
  const bool isOtherAfter = after_.follow(shapesOf(after));
  const bool isOtherVerdict = verdict_.follow(asked_);
  const bool isOtherCost = followCosts();
  const bool isOtherGain = followGains();
  if (followEdits(edited)) emit reviewChanged();
  if (isOtherGain) emit gainsChanged();
  if (isOtherStory) emit storyChanged();
  if (areOtherDepartures) emit departuresChanged();
  if (isOtherBefore || isOtherAfter) emit shapesChanged();
  if (isOtherVerdict) emit verificationChanged();
  if (isOtherVerdict || isOtherCost) emit costsChanged();
}

Departures ModelAnalysis::DeparturesKey::derive(const Progress& progress) const {
  const SampleRun sample(result->input->model, result->model, recipe, decodeImage, progress);
  return measureDepartures(result->input->model, result->model, sample.before, sample.after, sample.options);
}

EditReview ModelAnalysis::ReviewKey::derive(const Progress& progress) const {
  requireDataUnchanged(edited->model);
  return reviewEdits(edited->input->model, *edited, edited->recipe.edits, std::max(availableThreads() - 1, 1),
                     known, progress);
}

bool ModelAnalysis::followEdits(const StagedModelPtr& edited) {
  if (!edited || !edited->input) {
    if (edited) reviewed_ = {};
    return review_.follow(std::nullopt);
  }
  const StagedModelPtr old = std::exchange(reviewed_.edited, edited);
  const std::size_t settled =
      old && old->input == edited->input ? settledInBoth(old->recipe.edits, edited->recipe.edits) : 0;
  reviewed_.known.erase(reviewed_.known.lower_bound(settled), reviewed_.known.end());
  return review_.follow(reviewed_);
}

void ModelAnalysis::takeReview() {
  if (review()) reviewed_.known = review()->checks;
  emit reviewChanged();
}

bool ModelAnalysis::followGains() {
  const bool isAsked =
      costs() && asked_->result->id() == StageId::Reduced && !awaitedOpsets(*asked_->result).empty();
  return gains_.follow(isAsked ? std::optional(GainsKey{asked_->result}) : std::nullopt);
}

void ModelAnalysis::takeCosts() {
  followGains();
  emit costsChanged();
}

void ModelAnalysis::takeVerdict() {
  if (const std::optional<QString>& failure = verdict_.failure())
    unverified_ = {.reason = (failure->isEmpty() ? tr("it was cancelled") : *failure).toStdString()};
  followCosts();
  emit verificationChanged();
}

// Only after the verification, which would disturb the times.
bool ModelAnalysis::followCosts() {
  if (!verdict_.get()) return costs_.follow(std::nullopt);
  return costs_.follow(CostsKey{asked_->result, asked_->recipe.bindings, verdict_.get()->sizes});
}

std::shared_ptr<const FactTable> ModelAnalysis::facts(Side side) const {
  const auto* found = (side == Side::Before ? before_ : after_).get();
  return found ? *found : nullptr;
}

const ModelCost* ModelAnalysis::cost(Side side) const {
  if (!costs()) return nullptr;
  return side == Side::Before ? &costs()->before : &costs()->after;
}

}  // namespace gw
