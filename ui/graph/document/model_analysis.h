#pragma once

#include <memory>
#include <optional>

#include <QObject>

#include "core/stages/analysis.h"
#include "ui/common/derived.h"
#include "ui/graph/document/selection.h"

namespace gw {

/// Shapes, the verdict and the costs of the open model, each found in the background.
class ModelAnalysis : public QObject {
  Q_OBJECT

 public:
  /// Any of the models may be null. The verdict and the costs are those of `result`.
  void follow(const std::shared_ptr<const Model>& before, const std::shared_ptr<const Model>& after,
              const StagedModelPtr& result, const Recipe& recipe);

  /// Null until they are known.
  std::shared_ptr<const FactTable> facts(Side side) const;
  const Verification* verification() const { return verdict_.failure() ? &unverified_ : verdict_.get(); }
  const Costs* costs() const { return costs_.get(); }
  const ModelCost* cost(Side side) const;

  bool isVerifying() const { return verdict_.isRunning(); }
  bool isMeasuring() const { return costs_.isRunning(); }
  QList<Job*> jobs() { return {verdict_.job(), costs_.job(), before_.job(), after_.job()}; }

 signals:
  void shapesChanged();
  void verificationChanged();
  void costsChanged();

 private:
  struct ShapesKey {
    std::shared_ptr<const Model> model;
    Bindings bindings;

    static QString title() { return tr("Inferring shapes"); }
    auto derive(const Progress& progress) const { return inferShapes(model, bindings, progress); }
    bool operator==(const ShapesKey&) const = default;
  };
  struct VerdictKey {
    StagedModelPtr result;
    Recipe recipe;

    static QString title() { return tr("Verifying"); }
    Verification derive(const Progress& progress) const {
      return verifyWithRecipe(*result, recipe, progress);
    }
    bool operator==(const VerdictKey&) const = default;
  };
  struct CostsKey {
    StagedModelPtr result;
    Bindings bindings;
    std::vector<Bindings> verifiedSizes;

    static QString title() { return tr("Measuring"); }
    Costs derive(const Progress& progress) const {
      return measureCosts(*result, bindings, verifiedSizes, progress);
    }
    bool operator==(const CostsKey&) const = default;
  };

  void takeVerdict();
  bool followCosts();

  std::optional<VerdictKey> asked_;
  Verification unverified_;
  Derived<ShapesKey, std::shared_ptr<const FactTable>> before_{[this] { emit shapesChanged(); }};
  Derived<ShapesKey, std::shared_ptr<const FactTable>> after_{[this] { emit shapesChanged(); }};
  Derived<VerdictKey, Verification> verdict_{[this] { takeVerdict(); }};
  Derived<CostsKey, Costs> costs_{[this] { emit costsChanged(); }};
};

}  // namespace gw
