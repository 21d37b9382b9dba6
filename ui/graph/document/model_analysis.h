#pragma once

#include <memory>
#include <optional>

#include <QObject>

#include "core/edit/review.h"
#include "core/run/inner_values.h"
#include "core/stages/advice.h"
#include "core/stages/analysis.h"
#include "core/stages/story.h"
#include "ui/common/derived.h"
#include "ui/common/image_decoder.h"
#include "ui/graph/document/selection.h"

namespace gw {

/// Shapes, the verdict and the costs of the open model, each found in the background.
class ModelAnalysis : public QObject {
  Q_OBJECT

 public:
  /// Any of the models may be null. The verdict and the costs are those of `result`.
  void follow(const std::shared_ptr<const Model>& before, const std::shared_ptr<const Model>& after,
              const StagedModelPtr& result, const StagedModelPtr& edited, const Recipe& recipe,
              bool wantsDepartures);

  /// Null until they are known.
  std::shared_ptr<const FactTable> facts(Side side) const;
  const Verification* verification() const { return verdict_.failure() ? &unverified_ : verdict_.get(); }
  const Costs* costs() const { return costs_.get(); }
  const ModelCost* cost(Side side) const;

  std::shared_ptr<const Story> story() const { return story_.get() ? *story_.get() : nullptr; }
  const Departures* departures() const { return departures_.get(); }
  bool areDeparturesComing() const { return departures_.isRunning(); }

  const EditReview* review() const { return review_.get(); }
  const std::vector<OpsetGain>* opsetGains() const { return gains_.get(); }

  bool isReviewing() const { return review_.isRunning(); }
  bool isVerifying() const { return verdict_.isRunning(); }
  bool isMeasuring() const { return costs_.isRunning(); }
  QList<Job*> jobs() {
    return {verdict_.job(), costs_.job(), review_.job(), gains_.job(),
            before_.job(),  after_.job(), story_.job(),  departures_.job()};
  }

 signals:
  void shapesChanged();
  void verificationChanged();
  void costsChanged();
  void reviewChanged();
  void gainsChanged();
  void storyChanged();
  void departuresChanged();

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
      return verifyWithRecipe(*result, recipe, decodeImage, progress);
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

  struct StoryKey {
    StagedModelPtr result;

    static QString title() { return tr("Listing rewrites"); }
    auto derive(const Progress& progress) const {
      return std::make_shared<const Story>(storyOf(*result, progress));
    }
    bool operator==(const StoryKey&) const = default;
  };
  struct DeparturesKey {
    StagedModelPtr result;
    Recipe recipe;

    static QString title() { return tr("Comparing values"); }
    Departures derive(const Progress& progress) const;
    bool operator==(const DeparturesKey&) const = default;
  };

  struct ReviewKey {
    StagedModelPtr edited;
    /// It only spares work.
    std::map<std::size_t, EditCheck> known;

    static QString title() { return tr("Checking edits"); }
    EditReview derive(const Progress& progress) const;
    bool operator==(const ReviewKey& other) const { return edited == other.edited; }
  };
  struct GainsKey {
    StagedModelPtr reduced;

    static QString title() { return tr("Trying newer opsets"); }
    auto derive(const Progress& progress) const { return gw::opsetGains(*reduced, progress); }
    bool operator==(const GainsKey&) const = default;
  };

  bool followEdits(const StagedModelPtr& edited);
  bool followGains();
  void takeReview();
  void takeCosts();
  void takeVerdict();
  bool followCosts();

  std::optional<VerdictKey> asked_;
  Verification unverified_;
  /// The latest edits that were asked about, and the checks that are known for them.
  ReviewKey reviewed_;
  Derived<ShapesKey, std::shared_ptr<const FactTable>> before_{[this] { emit shapesChanged(); }};
  Derived<ShapesKey, std::shared_ptr<const FactTable>> after_{[this] { emit shapesChanged(); }};
  Derived<VerdictKey, Verification> verdict_{[this] { takeVerdict(); }};
  Derived<CostsKey, Costs> costs_{[this] { takeCosts(); }};
  Derived<ReviewKey, EditReview> review_{[this] { takeReview(); }};
  Derived<GainsKey, std::vector<OpsetGain>> gains_{[this] { emit gainsChanged(); }};
  Derived<StoryKey, std::shared_ptr<const Story>> story_{[this] { emit storyChanged(); }};
  Derived<DeparturesKey, Departures> departures_{[this] { emit departuresChanged(); }};
};

}  // namespace gw
