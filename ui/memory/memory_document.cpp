#include "ui/memory/memory_document.h"

#include <algorithm>
#include <unordered_set>

#include "core/onnx/model_file.h"
#include "ui/common/text.h"

namespace gw {

MemoryDocument::MemoryDocument(GraphDocument& graph) : graph_(graph) {
  connect(&graph, &GraphDocument::modelChanged, this, [this] {
    if (graph_.opened()) closeList();
    cursor_.reset();
    if (!list_) {
      wanted_ = {};
      adopt({});
    }
    follow();
  });
  // Queued, since a reduction that the change calls for starts only after this signal.
  connect(&graph, &GraphDocument::recipeChanged, this, &MemoryDocument::follow, Qt::QueuedConnection);
  connect(&graph, &GraphDocument::reductionChanged, this, [this] {
    exploring_.cancel();
    alternativeBytes_.erase(Alternative::OtherModel);
    follow();
    explore();
    emit plansChanged();
  });
  connect(&graph, &GraphDocument::selectionChanged, this, &MemoryDocument::selectionChanged);
  for (const Job* job : {&opening_, &exploring_, &plotting_})
    connect(job, &Job::failed, this, &MemoryDocument::failed);
  const auto giveUp = [this](const QString& reason) {
    problem_ = reason;
    adopt({});
  };
  connect(&planning_, &Job::failed, this, giveUp);
  connect(&planning_, &Job::cancelled, this,
          [giveUp] { giveUp(tr("Planning was cancelled. F5 starts it again.")); });
  const auto leaveUnrun = [this](const QString& reason) {
    arenaRun_ = ArenaRun{.reason = reason.toStdString()};
    emit arenaRunChanged();
  };
  connect(&running_, &Job::failed, this, leaveUnrun);
  connect(&running_, &Job::cancelled, this, [leaveUnrun] { leaveUnrun(tr("it was cancelled")); });
}

void MemoryDocument::openList(const QString& path) {
  const std::filesystem::path file = toPath(path);
  opening_.start(tr("Opening %1").arg(qt(file.filename().string())), [this, file, path](const Progress&) {
    const auto list = std::make_shared<const BufferList>(loadBufferList(file));
    return [this, file, path, list,
            unpinned = std::make_shared<const BufferList>(list->withoutPinnedOffsets())] {
      listName_ = file.filename().string();
      list_ = list;
      unpinnedList_ = unpinned;
      cursor_.reset();
      selectedBuffer_.reset();
      emit listOpened(path);
      follow();
    };
  });
}

void MemoryDocument::closeList() {
  if (!list_) return;
  list_ = unpinnedList_ = nullptr;
  cursor_.reset();
  adopt({});
  follow();
}

void MemoryDocument::setRecipe(MemoryRecipe recipe, const QString& description, int gesture) {
  Recipe whole = graph_.recipe();
  whole.memory = recipe;
  graph_.setRecipe(std::move(whole), description, gesture);
  follow();
}

void MemoryDocument::bindSizes(Bindings sizes) {
  Recipe whole = graph_.recipe();
  whole.bindings = std::move(sizes);
  graph_.setRecipe(std::move(whole), tr("Bind Size"));
  follow();
}

void MemoryDocument::restart() {
  wanted_ = shown_ = {};
  follow();
}

void MemoryDocument::setShowing(bool isShowing) {
  isShowing_ = isShowing;
  explore();
}

std::shared_ptr<const MappedPlan> MemoryDocument::Request::plan(const Progress& progress) const {
  PlanSubject completed = subject;
  if (completesSizes)
    completed.sizes = suggestedSizes(*subject.model, subject.sizes, progress).value_or(subject.sizes);
  return mapPlan(std::move(completed), options, progress);
}

std::optional<MemoryDocument::Request> MemoryDocument::requestFor(const MemoryRecipe& choices) const {
  if (list_) {
    PlanOptions options = choices.options;
    options.alignment = 1;  // A list states its own.
    return Request{{.name = listName_, .list = choices.keepsOffsets ? list_ : unpinnedList_}, options};
  }
  if (!graph_.opened() || (!choices.plansOriginal && graph_.isReducing())) return std::nullopt;
  const ModelSource& source = graph_.opened()->source;
  const bool isAfter = !choices.plansOriginal && graph_.reduced();
  std::string name = source.displayName();
  if (isAfter)
    name = graph_.isComparing() ? graph_.recipe().comparedWith.filename().string() : name + ", reduced";
  return Request{{name, graph_.finalModel(isAfter ? Side::After : Side::Before), graph_.recipe().bindings},
                 choices.options,
                 !source.sample.empty()};
}

void MemoryDocument::follow() {
  Requests wanted{requestFor(recipe())};
  const std::optional<Alternative> beside = recipe().shownBeside;
  if (beside && std::ranges::count(alternatives(), *beside) > 0)
    wanted[1] = requestFor(recipe().varied(*beside));
  if (wanted == wanted_) return;
  wanted_ = wanted;
  problem_.clear();
  if (wanted[0] != shown_[0]) forgetFindings();
  if (!wanted[0]) {
    const QSignalBlocker quiet(planning_);
    planning_.cancel();
  } else {
    planning_.start(
        tr("Planning memory"), [this, wanted, known = shown_, plans = plans_](const Progress& progress) {
          std::array<std::shared_ptr<const MappedPlan>, 2> made;
          for (std::size_t side = 0; side < made.size() && wanted.at(side); ++side) {
            const auto* same = std::ranges::find(known, wanted.at(side));
            const double done = 0.5 * static_cast<double>(side);
            made.at(side) = same != known.end()
                                ? plans.at(same - known.begin())
                                : wanted.at(side)->plan(progress.slice(done, wanted[1] ? done + 0.5 : 1));
          }
          const PlanSubject& subject = made[0]->subject;
          std::optional<Bindings> sizes;
          if (!made[0]->plan().dimsToBind().empty())
            sizes = suggestedSizes(*subject.model, subject.sizes, progress);
          return [this, made, sizes] {
            suggestion_ = sizes;
            adopt(made);
          };
        });
  }
  emit plansChanged();
}

void MemoryDocument::adopt(std::array<std::shared_ptr<const MappedPlan>, 2> plans) {
  if (plans[0] != plans_[0]) forgetFindings();
  plans_ = std::move(plans);
  shown_ = planned() ? wanted_ : Requests();
  if (!planned()) suggestion_.reset();
  const Model* model = planned() ? planned()->subject.model.get() : nullptr;
  const std::vector<std::string> dims = model ? namedDims(inputTypes(*model)) : std::vector<std::string>();
  if (std::ranges::count(dims, plottedDim_) == 0) plottedDim_ = dims.empty() ? "" : dims.front();
  explore();
  emit plansChanged();
}

void MemoryDocument::forgetFindings() {
  {
    const QSignalBlocker quiet(this);
    for (Job* job : {&exploring_, &plotting_, &running_}) job->cancel();
  }
  arenaRun_.reset();
  alternativeBytes_.clear();
  plot_.reset();
  emit arenaRunChanged();
  emit alternativesChanged();
  emit plotChanged();
}

void MemoryDocument::explore() {
  if (!isShowing_ || !isCurrent()) return;
  std::map<Alternative, Request> missing;
  for (const Alternative alternative : alternatives()) {
    const std::optional<Request> request = requestFor(recipe().varied(alternative));
    if (request && !alternativeBytes_.contains(alternative)) missing.emplace(alternative, *request);
  }
  if (!missing.empty() && !exploring_.isRunning()) {
    exploring_.start(tr("Trying alternatives"), [this, missing](const Progress& progress) {
      std::map<Alternative, std::int64_t> found;
      for (const auto& [alternative, request] : missing) {
        const double share = 1.0 / static_cast<double>(missing.size());
        const double done = share * static_cast<double>(found.size());
        found[alternative] = request.plan(progress.slice(done, done + share))->plan().arenaBytes();
      }
      return [this, found] {
        alternativeBytes_.insert(found.begin(), found.end());
        emit alternativesChanged();
      };
    });
  }
  if (!plot_ && !plotting_.isRunning()) startPlot();
  if (planned()->subject.model && !arenaRun_ && !running_.isRunning()) {
    running_.start(tr("Running in the arena"), [this, plan = planned()](const Progress& progress) {
      requireDataUnchanged(*plan->subject.model);
      return [this, result = runInArena(*plan->subject.model, plan->plan(), plan->subject.sizes, progress)] {
        arenaRun_ = result;
        emit arenaRunChanged();
      };
    });
  }
}

void MemoryDocument::setPlottedDim(std::string dim) {
  plottedDim_ = std::move(dim);
  plot_.reset();
  if (isCurrent()) startPlot();
  emit plotChanged();
}

void MemoryDocument::startPlot() {
  if (plottedDim_.empty()) return;
  plotting_.start(tr("Plotting"), [this, plan = planned(), dim = plottedDim_](const Progress& progress) {
    return [this, points = arenaAgainst(dim, plan->subject, plan->plan().options, progress)] {
      plot_ = points;
      emit plotChanged();
    };
  });
}

std::int64_t MemoryDocument::cursor() const {
  if (!planned()) return 0;
  const MemoryMap& map = planned()->map;
  return std::clamp(cursor_.value_or(map.peak().time), map.firstStep(), map.endStep() - 1);
}

void MemoryDocument::setCursor(std::optional<std::int64_t> step) {
  cursor_ = step;
  emit cursorChanged();
}

std::vector<std::size_t> MemoryDocument::selectedIn(const MappedPlan& plan) const {
  if (plan.subject.list) {
    const bool isSelected =
        plan.subject.name == listName_ && selectedBuffer_ && *selectedBuffer_ < plan.plan().tensors.size();
    return isSelected ? std::vector{*selectedBuffer_} : std::vector<std::size_t>();
  }
  const std::optional<Side> side = graph_.sideOf(*plan.subject.model);
  if (!side) return {};
  const std::vector<NodeId> selected = graph_.selectedInFinal(*side);
  const std::unordered_set<NodeId> nodes(selected.begin(), selected.end());
  const std::optional<std::string>& port = graph_.selection().port;
  std::vector<std::size_t> tensors;
  for (std::size_t index = 0; index < plan.plan().tensors.size() && (port || !nodes.empty()); ++index) {
    const Value& value = plan.subject.model->value(plan.plan().tensors[index].value);
    if (value.name == port || nodes.contains(value.producer)) tensors.push_back(index);
  }
  return tensors;
}

void MemoryDocument::select(const MappedPlan& plan, std::optional<std::size_t> tensor) {
  if (plan.subject.model) return selectValue(plan, tensor ? plan.plan().tensors[*tensor].value : ValueId());
  selectedBuffer_ = tensor;
  emit selectionChanged();
}

void MemoryDocument::selectValue(const MappedPlan& plan, ValueId value) {
  const std::optional<Side> side = graph_.sideOf(*plan.subject.model);
  if (!side || !value) return graph_.pick({});
  const Value& picked = plan.subject.model->value(value);
  if (!picked.producer) return graph_.select({.port = picked.name});
  // The timeline may show a stage that does not have the node yet.
  if (side == Side::After && !graph_.stage()->isFinal())
    graph_.showStage(graph_.reduced()->reduction.journal.size());
  graph_.select({.node = picked.producer, .side = *side});
}

}  // namespace gw
