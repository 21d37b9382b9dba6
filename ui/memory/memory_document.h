#pragma once

#include <map>

#include <QObject>

#include "core/stages/memory_study.h"
#include "ui/graph/document/graph_document.h"

namespace gw {

/// The plans of the open model, or of a buffer list while one is open. Its choices are part of the model's
/// recipe.
class MemoryDocument : public QObject {
  Q_OBJECT

 public:
  explicit MemoryDocument(GraphDocument& graph);

  GraphDocument& graph() const { return graph_; }
  void openList(const QString& path);
  void closeList();
  /// Null unless one is open.
  const BufferList* list() const { return list_.get(); }
  const std::string& listName() const { return listName_; }

  const MemoryRecipe& recipe() const { return graph_.recipe().memory; }
  void setRecipe(MemoryRecipe recipe, const QString& description, int gesture = -1);
  void bindSizes(Bindings sizes);
  /// Plans again even if nothing changed.
  void restart();
  /// The arena run, the alternatives and the plot are worked out only while someone looks.
  void setShowing(bool isShowing);

  /// Null until they exist. While new ones are made, the last are still given.
  const std::shared_ptr<const MappedPlan>& planned() const { return plans_[0]; }
  const std::shared_ptr<const MappedPlan>& beside() const { return plans_[1]; }
  /// Whether they are those of the present model, sizes and recipe.
  bool isCurrent() const { return planned() && shown_ == wanted_; }
  /// Why there is no plan, if something went wrong.
  const QString& problem() const { return problem_; }
  /// Sizes that would get the unplanned tensors planned.
  const std::optional<Bindings>& suggestion() const { return suggestion_; }
  const std::optional<ArenaRun>& arenaRun() const { return arenaRun_; }
  bool hasOtherModel() const { return !list_ && graph_.reduced(); }
  std::vector<Alternative> alternatives() const { return alternativesTo(recipe(), !list_, hasOtherModel()); }
  const std::map<Alternative, std::int64_t>& alternativeBytes() const { return alternativeBytes_; }

  const std::string& plottedDim() const { return plottedDim_; }
  void setPlottedDim(std::string dim);
  const std::optional<std::vector<ArenaAtSize>>& plot() const { return plot_; }

  /// A step of the user's own plan. It follows the peak until it is moved.
  std::int64_t cursor() const;
  void setCursor(std::optional<std::int64_t> step);

  /// The tensors of a plan that stand for the selection, which the Graph workspace shares.
  std::vector<std::size_t> selectedIn(const MappedPlan& plan) const;
  void select(const MappedPlan& plan, std::optional<std::size_t> tensor);
  void selectValue(const MappedPlan& plan, ValueId value);

  QList<Job*> jobs() { return {&opening_, &planning_, &exploring_, &plotting_, &running_}; }

 signals:
  void listOpened(const QString& path);
  void failed(const QString& message);
  void plansChanged();
  void arenaRunChanged();
  void alternativesChanged();
  void plotChanged();
  void cursorChanged();
  void selectionChanged();

 private:
  struct Request {
    PlanSubject subject;
    PlanOptions options;
    /// A sample is planned at likely sizes where none are bound, so that it shows something at once.
    bool completesSizes = false;

    std::shared_ptr<const MappedPlan> plan(const Progress& progress) const;
    bool operator==(const Request&) const = default;
  };
  /// The user's own, and the one beside it.
  using Requests = std::array<std::optional<Request>, 2>;

  std::optional<Request> requestFor(const MemoryRecipe& choices) const;
  void follow();
  void adopt(std::array<std::shared_ptr<const MappedPlan>, 2> plans);
  void forgetFindings();
  void explore();
  void startPlot();

  GraphDocument& graph_;
  std::string listName_;
  std::shared_ptr<const BufferList> list_;
  std::shared_ptr<const BufferList> unpinnedList_;

  bool isShowing_ = false;

  Requests wanted_;
  Requests shown_;
  std::array<std::shared_ptr<const MappedPlan>, 2> plans_;
  QString problem_;
  std::optional<Bindings> suggestion_;
  std::optional<ArenaRun> arenaRun_;
  std::map<Alternative, std::int64_t> alternativeBytes_;
  std::string plottedDim_;
  std::optional<std::vector<ArenaAtSize>> plot_;
  std::optional<std::int64_t> cursor_;
  std::optional<std::size_t> selectedBuffer_;

  Job opening_;
  Job planning_;
  Job exploring_;
  Job plotting_;
  Job running_;
};

}  // namespace gw
