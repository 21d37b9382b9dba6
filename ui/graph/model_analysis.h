#pragma once

#include <memory>
#include <optional>

#include <QObject>

#include "core/project/analysis.h"
#include "ui/common/job.h"

namespace gw {

enum class Side : std::uint8_t { Before, After };

/// Shapes, the verdict and the costs of the open model, each found in the background.
class ModelAnalysis : public QObject {
  Q_OBJECT

 public:
  ModelAnalysis();

  /// Forgets what no longer holds and starts on the rest. Either model may be null.
  void restart(const std::shared_ptr<const OpenedModel>& opened,
               const std::shared_ptr<const ReducedModel>& reduced, const Recipe& recipe);

  /// Null until they are known.
  const std::shared_ptr<const FactTable>& facts(Side side) const {
    return side == Side::Before ? before_ : after_;
  }
  const Verification* verification() const { return verification_ ? &*verification_ : nullptr; }
  const Costs* costs() const { return costs_.get(); }
  const ModelCost* cost(Side side) const;

  bool isVerifying() const { return verifying_.isRunning(); }
  bool isMeasuring() const { return measuring_.isRunning(); }
  QList<Job*> jobs() { return {&verifying_, &measuring_, &inferring_}; }

 signals:
  void shapesChanged();
  void verificationChanged();
  void costsChanged();

 private:
  void verify(const std::shared_ptr<const ReducedModel>& reduced, const Recipe& recipe);
  void measure(const std::shared_ptr<const ReducedModel>& reduced, const Bindings& bindings);

  std::shared_ptr<const FactTable> before_;
  std::shared_ptr<const FactTable> after_;
  std::optional<Verification> verification_;
  std::shared_ptr<const Costs> costs_;
  Job inferring_;
  Job verifying_;
  Job measuring_;
};

}  // namespace gw
