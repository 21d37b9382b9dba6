#include "ui/graph/model_analysis.h"

namespace gw {

ModelAnalysis::ModelAnalysis() {
  const auto giveUp = [this](const QString& reason) {
    verification_ = Verification{.reason = reason.toStdString()};
    emit verificationChanged();
  };
  connect(&verifying_, &Job::cancelled, this, [giveUp] { giveUp(tr("it was cancelled")); });
  connect(&verifying_, &Job::failed, this, giveUp);
  connect(&measuring_, &Job::cancelled, this, &ModelAnalysis::costsChanged);
}

void ModelAnalysis::restart(const std::shared_ptr<const OpenedModel>& opened,
                            const std::shared_ptr<const ReducedModel>& reduced, const Recipe& recipe) {
  {
    const QSignalBlocker quiet(this);
    for (Job* job : jobs()) job->cancel();
  }
  before_.reset();
  after_.reset();
  verification_.reset();
  costs_.reset();
  if (opened) {
    inferring_.start(tr("Inferring shapes"), [this, opened, reduced,
                                              bindings = recipe.bindings](const Progress& progress) {
      const auto before = inferShapes({opened, &opened->model}, bindings, progress);
      const auto after =
          reduced ? inferShapes({reduced, &reduced->reduction.model}, bindings, progress) : nullptr;
      return [this, before, after] {
        before_ = before;
        after_ = after;
        emit shapesChanged();
      };
    });
  }
  if (reduced) verify(reduced, recipe);
  emit shapesChanged();
  emit verificationChanged();
  emit costsChanged();
}

void ModelAnalysis::verify(const std::shared_ptr<const ReducedModel>& reduced, const Recipe& recipe) {
  verifying_.start(tr("Verifying"), [this, reduced, recipe](const Progress& progress) {
    return
        [this, reduced, bindings = recipe.bindings, result = verifyWithRecipe(*reduced, recipe, progress)] {
          verification_ = result;
          measure(reduced, bindings);
          emit verificationChanged();
        };
  });
}

// Only after the verification, which would disturb the times.
void ModelAnalysis::measure(const std::shared_ptr<const ReducedModel>& reduced, const Bindings& bindings) {
  measuring_.start(tr("Measuring"), [this, reduced, bindings,
                                     verification = *verification_](const Progress& progress) {
    return [this,
            costs = std::make_shared<const Costs>(measureCosts(*reduced, bindings, verification, progress))] {
      costs_ = costs;
      emit costsChanged();
    };
  });
}

const ModelCost* ModelAnalysis::cost(Side side) const {
  if (!costs_) return nullptr;
  return side == Side::Before ? &costs_->before : &costs_->after;
}

}  // namespace gw
