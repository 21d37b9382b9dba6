#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <QObject>

#include "core/pictures/pictures.h"
#include "ui/common/undoable.h"
#include "ui/graph/document/model_analysis.h"
#include "ui/graph/document/model_files.h"
#include "ui/graph/document/selection.h"

namespace gw {

enum class Coloring : std::uint8_t { Class, Flops, Time, Bytes, Difference, Profile, Sensitivity };

/// "Reducing"
QString titleOfWork(StageId stage);

/// "Reduced"
QString titleOfStage(StageId stage);

/// ONNX Runtime's times for the nodes of one of the models.
struct ShownProfile {
  std::shared_ptr<const Model> model;
  std::unordered_map<NodeId, double> seconds;
};

/// The open model and everything derived from it. Results arrive from background jobs.
class GraphDocument : public QObject {
  Q_OBJECT

 public:
  explicit GraphDocument(BoxMetrics metrics);

  ModelFiles& files() { return files_; }
  const ModelFiles& files() const { return files_; }
  const BoxMetrics& metrics() const { return metrics_; }

  /// In the place of the open model and its history. `edited` has the recipe's edits, and may be null.
  void show(const StagedModelPtr& edited, Pictures pictures, Recipe recipe);
  /// Shows a model that is only to be looked at, and keeps the user's own with its history.
  void showAside(const StagedModelPtr& opened, Pictures pictures);
  void leaveAside();
  bool isShowingAside() const { return own_.has_value(); }
  /// The user's model and the choices for it, even while another is shown.
  const StagedModel* ownModel() const { return own_ ? own_->opened.get() : opened(); }
  const Recipe& ownRecipe() const { return recipe_.get(); }

  /// Runs the stages again even if nothing changed, or takes over a result that was found elsewhere.
  void reduce(const StagedModelPtr& known = nullptr);
  bool isComparing() const { return recipe().isComparing(); }

  const Recipe& recipe() const { return (own_ ? asideRecipe_ : recipe_).get(); }
  void setRecipe(Recipe recipe, const QString& description, int gesture = -1) {
    (own_ ? asideRecipe_ : recipe_).set(std::move(recipe), description, gesture);
  }
  QUndoStack& history() { return (own_ ? asideRecipe_ : recipe_).history(); }

  /// The stage that the right pane shows, or will. It is the last, unless the user went back to another.
  StageId shownStage() const { return lastStageOf(shownRecipe()); }
  void showStage(StageId stage);
  /// The latest result of a stage, even if it is not shown. Null if there is none.
  const StagedModel* latest(StageId stage) const { return known_ ? known_->at(stage) : nullptr; }
  /// That of the user's own model, for a project to keep. May be null.
  std::shared_ptr<const QuantizationStudy> ownStudy() const;
  /// Null unless the Quantized stage is shown.
  const QuantizationStudy* study() const { return reduced() ? reduced()->study.get() : nullptr; }
  /// Why the right pane is empty, if the user has to act.
  QString obstacle() const;

  /// Null until they exist. While a new reduction runs, the last one is still given.
  const StagedModel* opened() const { return opened_.get(); }
  /// The opened model while there are no edits. While an edit is being made, the one before it.
  const StagedModelPtr& edited() const { return base_.edited; }
  /// What the left pane shows: the edited model, unless another stage is being compared.
  const StagedModel* before() const { return base_.before.get(); }
  /// Whether those two are as the recipe asks.
  bool isEdited() const;
  const StagedModel* reduced() const { return staged(Side::After).get(); }
  const Moment* moment() const { return pictures_.moment.get(); }
  bool isReducing() const { return editing_.isRunning() || staging_.isRunning(); }
  /// Those of the recipe that the left pane's model accepts.
  Bindings bindings() const { return before() ? recipe().bindingsFor(before()->model) : Bindings(); }

  const ModelAnalysis& analysis() const { return analysis_; }

  /// In place of the standard ones, from the next reduction on.
  void setRuleSets(std::vector<OptimizerSet> sets) {
    sets_ = std::make_shared<const std::vector<OptimizerSet>>(std::move(sets));
  }

  /// After is the moment that is shown.
  std::shared_ptr<const Model> model(Side side) const;
  /// After is the end of the reduction, wherever the timeline stands. Null if there is none.
  StagedModelPtr staged(Side side) const;
  std::shared_ptr<const Model> finalModel(Side side) const { return modelIn(staged(side)); }
  /// Nothing for a model that is no longer one of those two.
  std::optional<Side> sideOf(const Model& model) const;

  /// The original for its own nodes, and otherwise the result.
  const Model& modelOf(NodeId id) const;

  /// Has the After side show the model after that many rewrites, and selects the last of them.
  void showMoment(std::size_t rewrites);

  /// As it was last asked for; the pictures follow.
  const View& view() const { return view_; }
  void setView(View view);
  /// What was collapsed when the model was opened.
  const Collapsed& overview() const { return overview_; }
  const Pictures& pictures() const { return pictures_; }
  const Picture& picture(Side side) const {
    return side == Side::Before ? pictures_.before : pictures_.after;
  }

  Coloring coloring() const { return coloring_; }
  void setColoring(Coloring coloring);
  /// Null unless it is of the model on that side.
  const ShownProfile* profile(Side side) const;
  /// Also colours by them.
  void setProfiles(std::vector<ShownProfile> profiles);
  /// The recipe's, or else the usual one for these models.
  double tolerance() const;

  const Selection& selection() const { return selection_; }
  /// Also opens the groups and the subgraph that it is in.
  void select(Selection selection);
  /// Leaves the view as it is.
  void pick(Selection selection);

  QList<Job*> jobs() {
    return files_.jobs() + QList{editing_.job(), staging_.job(), drawing_.job()} + analysis_.jobs();
  }

 signals:
  void modelChanged();

  /// Also for another stage to show.
  void recipeChanged();
  /// Also for another model.
  void editedChanged();
  void reductionChanged();
  void picturesChanged();
  void colorsChanged();
  void selectionChanged();

 private:
  /// What the last stage starts from. It is drawn on its own, so that an edit shows before the reduction is
  /// there.
  struct Base {
    Recipe recipe;
    StagedModelPtr edited;
    StagedModelPtr before;
    Pictures pictures;
  };
  struct EditingKey {
    StagedModelPtr opened;
    Recipe recipe;
    // These only say how to go about it.
    StagedModelPtr known;
    View view;
    BoxMetrics metrics;

    QString title() const { return titleOfWork(stageBeforeLast(recipe)); }
    Base derive(const Progress& progress) const;
    bool operator==(const EditingKey& other) const;
  };
  /// The last stage comes with its first pictures, so that the two never disagree.
  struct StagingKey {
    StagedModelPtr before;
    Recipe recipe;
    // These only say how to go about it.
    StagedModelPtr known;
    std::shared_ptr<const std::vector<OptimizerSet>> ruleSets;
    View view;
    Pictures previous;
    BoxMetrics metrics;

    QString title() const { return titleOfWork(lastStageOf(recipe)); }
    Pictures derive(const Progress& progress) const;
    bool operator==(const StagingKey& other) const {
      return before == other.before && askTheSameOfStages(recipe, other.recipe);
    }
  };
  struct DrawingKey {
    std::size_t rewrites;
    View view;
    // The drawing is forgotten when these are of another model.
    StagedModelPtr before;
    Pictures previous;
    BoxMetrics metrics;

    static QString title() { return tr("Drawing"); }
    Pictures derive(const Progress& progress) const;
    bool operator==(const DrawingKey& other) const {
      return rewrites == other.rewrites && view == other.view;
    }
  };
  struct Shown {
    StagedModelPtr opened;
    StagedModelPtr known;
    Pictures pictures;
    Collapsed overview;
    Base base;
  };

  Recipe shownRecipe() const;
  bool awaitsData() const;
  void remember(const StagedModelPtr& staged);
  void update();
  void followRecipe();
  void replaceModel(Shown shown);
  void replaceReduction(Pictures pictures);
  void takeBase();
  void takeStaged();
  void takeDrawing();
  bool isDrawn() const;

  BoxMetrics metrics_;
  std::shared_ptr<const std::vector<OptimizerSet>> sets_;
  Undoable<Recipe> recipe_{{}, [this] { followRecipe(); }};
  Undoable<Recipe> asideRecipe_{{}, [this] { followRecipe(); }};
  /// Set while the user's model is not the one that is shown.
  std::optional<Shown> own_;
  StagedModelPtr opened_;
  Base base_;
  /// The latest result whose stages may be used again.
  StagedModelPtr known_;
  /// It holds for as long as the same stages are asked for.
  StageId wantedStage_ = StageId::Compared;
  std::pair<bool, bool> askedStages_;
  std::size_t wantedMoment_ = 0;
  View view_;
  Collapsed overview_;
  Pictures pictures_;
  Coloring coloring_ = Coloring::Class;
  std::vector<ShownProfile> profiles_;
  Selection selection_;
  /// The selection is announced again once the pictures that show it have arrived.
  bool isRevealing_ = false;
  ModelAnalysis analysis_;
  Derived<EditingKey, Base> editing_{[this] { takeBase(); }};
  Derived<StagingKey, Pictures> staging_{[this] { takeStaged(); }};
  Derived<DrawingKey, Pictures> drawing_{[this] { takeDrawing(); }};
  ModelFiles files_{*this};
};

}  // namespace gw
