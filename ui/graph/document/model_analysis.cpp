#include "ui/graph/document/model_analysis.h"

namespace gw {

void ModelAnalysis::follow(const std::shared_ptr<const Model>& before,
                           const std::shared_ptr<const Model>& after, const StagedModelPtr& result,
                           const Recipe& recipe) {
  const auto shapesOf = [&](const std::shared_ptr<const Model>& model) {
    return model ? std::optional(ShapesKey{model, recipe.bindings}) : std::nullopt;
  };
  asked_.reset();
  if (result) asked_ = {result, {.bindings = recipe.bindings, .inputsFile = recipe.inputsFile}};
  const bool isOtherBefore = before_.follow(shapesOf(before));
  const bool isOtherAfter = after_.follow(shapesOf(after));
  const bool isOtherVerdict = verdict_.follow(asked_);
  const bool isOtherCost = followCosts();
  if (isOtherBefore || isOtherAfter) emit shapesChanged();
  if (isOtherVerdict) emit verificationChanged();
  if (isOtherVerdict || isOtherCost) emit costsChanged();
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
