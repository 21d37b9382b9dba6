#pragma once

#include <array>
#include <memory>
#include <optional>

#include <QObject>

#include "core/stages/analysis.h"
#include "ui/common/job.h"
#include "ui/graph/document/selection.h"

namespace gw {

/// Shapes, the verdict and the costs of the open model, each found in the background.
class ModelAnalysis : public QObject {
  Q_OBJECT

 public:
  ModelAnalysis();

  /// Does nothing if it has the shapes of that model under those bindings already. The model may be null.
  void inferShapes(Side side, const std::shared_ptr<const Model>& model, const Bindings& bindings);

  /// Forgets the verdict and the costs, and finds them again unless the model is null.
  void verify(const std::shared_ptr<const ReducedModel>& reduced, const Recipe& recipe);

  /// Null until they are known.
  const std::shared_ptr<const FactTable>& facts(Side side) const {
    return shapes_.at(static_cast<std::size_t>(side)).facts;
  }
  const Verification* verification() const { return verification_ ? &*verification_ : nullptr; }
  const Costs* costs() const { return costs_.get(); }
  const ModelCost* cost(Side side) const;

  bool isVerifying() const { return verifying_.isRunning(); }
  bool isMeasuring() const { return measuring_.isRunning(); }
  QList<Job*> jobs() { return {&verifying_, &measuring_, &shapes_[0].job, &shapes_[1].job}; }

 signals:
  void shapesChanged();
  void verificationChanged();
  void costsChanged();

 private:
  struct Shapes {
    std::shared_ptr<const Model> model;
    Bindings bindings;
    std::shared_ptr<const FactTable> facts;
    Job job;
  };

  void measure(const std::shared_ptr<const ReducedModel>& reduced, const Bindings& bindings);

  std::array<Shapes, 2> shapes_;
  std::optional<Verification> verification_;
  std::shared_ptr<const Costs> costs_;

  Job verifying_;
  Job measuring_;
};

}  // namespace gw
