#include "ui/graph/document/model_analysis.h"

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

void ModelAnalysis::inferShapes(Side side, const std::shared_ptr<const Model>& model,
                                const Bindings& bindings) {
  Shapes& shapes = shapes_.at(static_cast<std::size_t>(side));
  if (shapes.model == model && shapes.bindings == bindings && (shapes.facts || shapes.job.isRunning()))
    return;
  shapes.job.cancel();
  shapes.model = model;
  shapes.bindings = bindings;
  shapes.facts.reset();
  if (model) {
    shapes.job.start(tr("Inferring shapes"), [this, &shapes, model, bindings](const Progress& progress) {
      return [this, &shapes, facts = gw::inferShapes(model, bindings, progress)] {
        shapes.facts = facts;
        emit shapesChanged();
      };
    });
  }
  emit shapesChanged();
}

void ModelAnalysis::verify(const std::shared_ptr<const ReducedModel>& reduced, const Recipe& recipe) {
  {
    const QSignalBlocker quiet(this);
    verifying_.cancel();
    measuring_.cancel();
  }
  verification_.reset();
  costs_.reset();
  if (reduced) {
    verifying_.start(tr("Verifying"), [this, reduced, recipe](const Progress& progress) {
      return
          [this, reduced, bindings = recipe.bindings, result = verifyWithRecipe(*reduced, recipe, progress)] {
            verification_ = result;
            measure(reduced, bindings);
            emit verificationChanged();
          };
    });
  }
  emit verificationChanged();
  emit costsChanged();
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
