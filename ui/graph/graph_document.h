#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <QObject>

#include "core/layout/correspondence.h"
#include "core/layout/drawing.h"
#include "core/project/pipeline.h"
#include "core/project/stage.h"
#include "ui/common/job.h"
#include "ui/common/undoable.h"
#include "ui/graph/model_analysis.h"

namespace gw {

/// What is picked, in whichever view: nodes, a port or a rewrite.
struct Selection {
  NodeId node;
  /// A graph input or output, by its box's title, which both sides share.
  std::optional<std::string> port;
  std::optional<std::size_t> rewrite;
  /// Picked before `node`.
  std::vector<NodeId> others;
  /// Where the nodes were picked, which matters for those that both sides have.
  Side side = Side::Before;

  std::vector<NodeId> nodes() const;

  bool operator==(const Selection&) const = default;
};

inline Selection selectionOf(const Box& box) {
  return box.node ? Selection{.node = box.node} : Selection{.port = box.title};
}

/// A drawing, or the reason why there is none.
struct Picture {
  std::shared_ptr<const Drawing> drawing;
  QString problem;
};

/// The open model and everything derived from it. Results arrive from background jobs.
class GraphDocument : public QObject {
  Q_OBJECT

 public:
  explicit GraphDocument(BoxMetrics metrics);

  /// What is open stays open until the new model has been read.
  void open(const ModelSource& source);
  void close();
  void reduce();
  void save(const QString& path);
  /// Saves the selected nodes as a model of their own.
  void extractSelection(const QString& path);

  /// Has the After side show the model after that many rewrites, and selects the last of them.
  void showStage(std::size_t rewrites);

  const Recipe& recipe() const { return recipe_.get(); }
  void setRecipe(Recipe recipe, const QString& description) { recipe_.set(std::move(recipe), description); }
  QUndoStack& history() { return recipe_.history(); }

  /// Null until they exist. While a new reduction runs, the last one is still given.
  const OpenedModel* opened() const { return opened_.get(); }
  const ReducedModel* reduced() const { return reduced_.get(); }
  const Stage* stage() const { return stage_.get(); }
  bool isReducing() const { return reducing_.isRunning(); }
  /// Not while the verdict is awaited, and never if the outputs differ.
  bool canSave() const;

  const ModelAnalysis& analysis() const { return analysis_; }

  /// In place of the standard ones, from the next reduction on.
  void setRuleSets(std::vector<OptimizerSet> sets) { sets_ = std::move(sets); }

  /// After is the stage that is shown.
  const Model* model(Side side) const;
  const Picture& picture(Side side) const { return side == Side::Before ? before_ : after_; }
  const Correspondence& beforeToAfter() const { return correspondence_; }

  const Selection& selection() const { return selection_; }
  void select(Selection selection);

  /// The boxes on one side that stand for the selection.
  std::vector<int> selectedBoxes(Side side) const;

  QList<Job*> jobs() { return QList<Job*>{&opening_, &reducing_, &staging_, &saving_} + analysis_.jobs(); }

 signals:
  void modelChanged();
  void recipeChanged();
  void reductionChanged();
  void stageChanged();
  void selectionChanged();
  void saved(const QString& path);

 private:
  struct DrawnStage {
    std::shared_ptr<const Stage> stage;
    Picture picture;
    Correspondence correspondence;
  };

  static DrawnStage draw(std::shared_ptr<const Stage> stage, const Drawing* before, const BoxMetrics& metrics,
                         const Progress& progress);

  void followRecipe();
  void restartAnalysis();
  void adopt(std::shared_ptr<const OpenedModel> opened, Picture picture);
  void adopt(std::shared_ptr<const ReducedModel> reduced, DrawnStage drawn);
  void adopt(DrawnStage drawn);
  void startStaging();

  BoxMetrics metrics_;
  std::vector<OptimizerSet> sets_ = standardSets();
  /// What the latest reduction was started with.
  ReduceOptions reducedWith_;
  Undoable<Recipe> recipe_;
  std::shared_ptr<const OpenedModel> opened_;
  std::shared_ptr<const ReducedModel> reduced_;
  std::shared_ptr<const Stage> stage_;
  std::size_t wantedStage_ = 0;
  Picture before_;
  Picture after_;
  Correspondence correspondence_;
  Selection selection_;
  ModelAnalysis analysis_;
  Job opening_;
  Job reducing_;
  Job staging_;
  Job saving_;
};

}  // namespace gw
