#pragma once

#include <QObject>

#include "ui/graph/document/graph_document.h"
#include "ui/memory/plan_keys.h"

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
  std::string listName() const { return listPath_.filename().string(); }
  const std::filesystem::path& listPath() const { return listPath_; }

  const MemoryRecipe& recipe() const { return graph_.recipe().memory; }
  void setRecipe(MemoryRecipe recipe, const QString& description, int gesture = -1);
  void bindSizes(Bindings sizes);
  /// Plans again even if nothing changed.
  void restart();
  /// The arena run, the alternatives and the plot are worked out only while someone looks.
  void setShowing(bool isShowing);

  /// Null until they exist. While new ones are made, the last are still given.
  const std::shared_ptr<const MappedPlan>& planned() const { return shown_.plans[0]; }
  const std::shared_ptr<const MappedPlan>& beside() const { return shown_.plans[1]; }
  /// Whether they are those of the present model, sizes and recipe.
  bool isCurrent() const { return planning_.get() != nullptr; }
  /// Whether it is the best so far of a search that goes on.
  bool isInterim() const { return planned() && !shown_.requests[0] && planning_.isRunning(); }
  /// Why there is no plan, if something went wrong.
  QString problem() const;
  /// Sizes that would get the unplanned tensors planned.
  const std::optional<Bindings>& suggestion() const { return shown_.suggestion; }
  std::optional<ArenaRun> arenaRun() const;

  bool hasOtherModel() const { return !list_ && graph_.reduced(); }
  std::vector<Alternative> alternatives() const { return alternativesTo(recipe(), !list_, hasOtherModel()); }
  /// Nothing until it is known.
  std::optional<std::int64_t> arenaBytesOf(Alternative alternative) const;
  /// Whether the model is over its budget, or has been tiled for one.
  bool isFitting() const { return isFitting_; }
  /// Null until they are known.
  const FitOffers* offers() const { return offering_.get(); }
  QString offersProblem() const { return offering_.failure().value_or(""); }

  const std::string& plottedDim() const { return plottedDim_; }
  void setPlottedDim(std::string dim);
  const std::vector<ArenaAtSize>* plot() const { return plotting_.get(); }

  /// A step of the user's own plan. It follows the peak until it is moved.
  std::int64_t cursor() const;
  void setCursor(std::optional<std::int64_t> step);
  /// The tensors of a plan that stand for the selection, which the Graph workspace shares.
  std::vector<std::size_t> selectedIn(const MappedPlan& plan) const;
  void select(const MappedPlan& plan, std::optional<std::size_t> tensor);
  void selectValue(const MappedPlan& plan, ValueId value);

  QList<Job*> jobs() {
    return {&opening_,       planning_.job(), otherOptions_.job(), otherModel_.job(),
            plotting_.job(), running_.job(),  offering_.job()};
  }

 signals:
  void listOpened(const QString& path);
  void failed(const QString& message);
  void plansChanged();
  void arenaRunChanged();
  void alternativesChanged();
  void plotChanged();
  void offersChanged();
  void cursorChanged();
  void selectionChanged();

 private:
  std::optional<PlanRequest> requestFor(const MemoryRecipe& choices) const;
  std::optional<OffersKey> offersToFind() const;
  void update();
  void takeInterim(const std::optional<PlanRequest>& request, std::shared_ptr<const MappedPlan> best);
  void takePlans();

  GraphDocument& graph_;
  std::filesystem::path listPath_;
  std::shared_ptr<const BufferList> list_;
  std::shared_ptr<const BufferList> unpinnedList_;
  bool isShowing_ = false;
  bool isFitting_ = false;
  Plans shown_;
  std::string plottedDim_;
  std::optional<std::int64_t> cursor_;
  std::optional<std::size_t> selectedBuffer_;
  Job opening_;
  Derived<PlansKey, Plans> planning_{[this] { takePlans(); }};
  // Apart, so that another reduction leaves the original's alternatives known.
  Derived<AlternativesKey, ArenaSizes> otherOptions_{[this] { emit alternativesChanged(); }};
  Derived<AlternativesKey, ArenaSizes> otherModel_{[this] { emit alternativesChanged(); }};
  Derived<PlotKey, std::vector<ArenaAtSize>> plotting_{[this] { emit plotChanged(); }};
  Derived<OffersKey, FitOffers> offering_{[this] { emit offersChanged(); }};
  Derived<ArenaRunKey, ArenaRun> running_{[this] { emit arenaRunChanged(); }};
};

}  // namespace gw
