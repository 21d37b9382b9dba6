#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <QObject>

#include "core/pictures/pictures.h"
#include "core/project/model_choices.h"
#include "ui/common/job.h"
#include "ui/common/undoable.h"
#include "ui/graph/document/model_analysis.h"
#include "ui/graph/document/selection.h"

namespace gw {

enum class Coloring : std::uint8_t { Class, Flops, Time, Bytes };

/// The open model and everything derived from it. Results arrive from background jobs.
class GraphDocument : public QObject {
  Q_OBJECT

 public:
  explicit GraphDocument(BoxMetrics metrics);

  /// Is asked before the model and the choices for it give way to another model, or to none.
  using Guard = std::function<void(const ModelSource& next, const std::function<void()>& proceed)>;
  void setGuard(Guard guard) { guard_ = std::move(guard); }

  /// What is open stays open until the new model has been read. The same file again keeps its choices.
  void open(const ModelSource& source, const std::function<void()>& then = {});
  void close();
  /// The user's model and the choices for it, even while it is missing or another is shown.
  ModelChoices choices() const;
  /// These do not ask the guard. The first keeps what is open if the model cannot be read; the second holds
  /// on to the new choices.
  void reopen(const ModelChoices& choices) { load(choices, {}); }
  void replace(const ModelChoices& choices);
  /// Shows a model that is only to be looked at, and sets the user's own aside.
  void showAside(const ModelSource& source);
  bool isShowingAside() const { return held_ && opened_; }

  void reduce();

  /// Puts another file in the place of the reduction, once it has been read.
  void compareWith(const QString& path);
  bool isComparing() const { return !recipe().comparedWith.empty(); }

  void save(const QString& path);
  /// Saves the selected nodes as a model of their own.
  void extractSelection(const QString& path);

  const Recipe& recipe() const { return recipe_.get(); }
  void setRecipe(Recipe recipe, const QString& description, int gesture = -1) {
    recipe_.set(std::move(recipe), description, gesture);
  }
  QUndoStack& history() { return recipe_.history(); }

  /// Null until they exist. While a new reduction runs, the last one is still given.
  const OpenedModel* opened() const { return opened_.get(); }
  const ReducedModel* reduced() const { return reduced_.get(); }
  const Stage* stage() const { return pictures_.stage.get(); }
  bool isReducing() const { return reducing_.isRunning(); }
  /// Not while the verdict is awaited, and never if the outputs differ.
  bool canSave() const;

  const ModelAnalysis& analysis() const { return analysis_; }

  /// In place of the standard ones, from the next reduction on.
  void setRuleSets(std::vector<OptimizerSet> sets) { sets_ = std::move(sets); }

  /// After is the stage that is shown.
  const Model* model(Side side) const;
  /// After is the end of the reduction, wherever the timeline stands. Null if there is none.
  std::shared_ptr<const Model> finalModel(Side side) const;
  /// Nothing for a model that is no longer one of those two.
  std::optional<Side> sideOf(const Model& model) const;
  /// Beside the open model, with its ending replaced.
  QString suggestedPath(const QString& suffix) const;
  /// The original for its own nodes, and otherwise the result.
  const Model& modelOf(NodeId id) const;

  /// Has the After side show the model after that many rewrites, and selects the last of them.
  void showStage(std::size_t rewrites);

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

  const Selection& selection() const { return selection_; }
  /// Also opens the groups and the subgraph that it is in.
  void select(Selection selection);
  /// Leaves the view as it is.
  void pick(Selection selection);

  /// The original's nodes that the selected nodes are or came from.
  std::vector<NodeId> selectedOriginals() const;
  /// The nodes of `finalModel` that stand for the selection.
  std::vector<NodeId> selectedInFinal(Side side) const;
  /// The boxes on one side that stand for the selection.
  std::vector<int> selectedBoxes(Side side) const;

  QList<Job*> jobs() { return QList<Job*>{&opening_, &reducing_, &drawing_, &saving_} + analysis_.jobs(); }

 signals:
  void modelChanged();
  /// The model that `replace` asked for could not be read.
  void modelMissed(const QString& reason);
  void choicesDropped(const QString& notes);
  void recipeChanged();
  void reductionChanged();
  void picturesChanged();
  void colorsChanged();
  void selectionChanged();
  void saved(const QString& path);

 private:
  void load(const ModelChoices& wanted, const std::function<void()>& then, bool isAside = false);
  void followRecipe();
  void restartAnalysis();
  void adopt(std::shared_ptr<const OpenedModel> opened, Pictures pictures, Recipe recipe);
  void adopt(std::shared_ptr<const ReducedModel> reduced, Pictures pictures);
  void dropReduction();
  void adopt(Pictures pictures);
  bool isDrawn() const;
  void redraw();
  std::vector<NodeId> selectedNodes(Side side, const Stage* after) const;
  std::vector<NodeId> selectedNodes(Side side) const { return selectedNodes(side, stage()); }

  BoxMetrics metrics_;
  Guard guard_;
  /// Set while the user's model is not the one that is shown.
  std::optional<ModelChoices> held_;
  std::vector<OptimizerSet> sets_ = standardSets();
  /// What the latest reduction was started with.
  Recipe reducedWith_;
  Recipe analysedWith_;
  Undoable<Recipe> recipe_;
  std::shared_ptr<const OpenedModel> opened_;
  std::shared_ptr<const OpenedModel> compared_;
  std::shared_ptr<const ReducedModel> reduced_;
  std::size_t wantedStage_ = 0;
  View view_;
  Collapsed overview_;
  Pictures pictures_;
  Coloring coloring_ = Coloring::Class;
  Selection selection_;
  /// The selection is announced again once the pictures that show it have arrived.
  bool isRevealing_ = false;
  ModelAnalysis analysis_;
  Job opening_;
  Job reducing_;
  Job drawing_;
  Job saving_{Job::Kind::Writing};
};

}  // namespace gw
