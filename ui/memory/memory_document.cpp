#include "ui/memory/memory_document.h"

#include <algorithm>
#include <unordered_set>

#include "ui/common/text.h"
#include "ui/graph/document/selected.h"

namespace gw {

MemoryDocument::MemoryDocument(GraphDocument& graph) : graph_(graph) {
  connect(&graph, &GraphDocument::modelChanged, this, [this] {
    if (graph_.opened()) closeList();
    cursor_.reset();
    if (!list_) shown_ = {};
    update();
    emit plansChanged();
  });
  connect(&graph, &GraphDocument::recipeChanged, this, &MemoryDocument::update);
  connect(&graph, &GraphDocument::reductionChanged, this, [this] {
    update();
    emit plansChanged();
  });
  connect(&graph, &GraphDocument::selectionChanged, this, &MemoryDocument::selectionChanged);
  for (const Job* job : {&opening_, otherOptions_.job(), otherModel_.job(), plotting_.job()})
    connect(job, &Job::failed, this, &MemoryDocument::failed);
}

void MemoryDocument::openList(const QString& path) {
  const std::filesystem::path file = toPath(path);
  opening_.start(tr("Opening %1").arg(qt(file.filename().string())), [this, file, path](const Progress&) {
    const auto list = std::make_shared<const BufferList>(loadBufferList(file));
    return [this, file, path, list,
            unpinned = std::make_shared<const BufferList>(list->withoutPinnedOffsets())] {
      listPath_ = file;
      list_ = list;
      unpinnedList_ = unpinned;
      cursor_.reset();
      selectedBuffer_.reset();
      emit listOpened(path);
      update();
    };
  });
}

void MemoryDocument::closeList() {
  if (!list_) return;
  list_ = unpinnedList_ = nullptr;
  cursor_.reset();
  listPath_.clear();
  shown_ = {};
  update();
}

void MemoryDocument::setRecipe(MemoryRecipe recipe, const QString& description, int gesture) {
  Recipe whole = graph_.recipe();
  whole.memory = recipe;
  graph_.setRecipe(std::move(whole), description, gesture);
}

void MemoryDocument::bindSizes(Bindings sizes) {
  Recipe whole = graph_.recipe();
  whole.bindings = std::move(sizes);
  graph_.setRecipe(std::move(whole), tr("Bind Size"));
}

void MemoryDocument::restart() {
  shown_.requests = {};
  planning_.forget();
  update();
}

void MemoryDocument::setShowing(bool isShowing) {
  isShowing_ = isShowing;
  update();
}

std::optional<PlanRequest> MemoryDocument::requestFor(const MemoryRecipe& choices) const {
  if (list_) {
    PlanOptions options = choices.options;
    options.runtime = RuntimeKind::Any;
    options.alignment = 1;  // A list states its own.
    return PlanRequest{{.name = listName(), .list = choices.keepsOffsets ? list_ : unpinnedList_}, options};
  }
  if (!graph_.opened() || !graph_.isEdited() || (!choices.plansOriginal && graph_.isReducing()))
    return std::nullopt;
  const ModelSource& source = graph_.opened()->source;
  const bool isAfter = !choices.plansOriginal && graph_.reduced();
  const StagedModelPtr staged = graph_.staged(isAfter ? Side::After : Side::Before);
  return PlanRequest{{staged->title(), modelIn(staged), graph_.recipe().bindingsFor(staged->model)},
                     choices.options,
                     !source.sample.empty()};
}

std::optional<OffersKey> MemoryDocument::offersToFind() const {
  const Recipe& whole = graph_.recipe();
  const bool isFitted = graph_.shownStage() == StageId::Fitted;
  const StagedModelPtr staged = graph_.staged(isFitted ? Side::Before : Side::After);
  if (list_ || !recipe().budget || !planned() || !planned()->subject.model ||
      !planned()->plan().unplanned.empty() || !staged || graph_.isComparing() || !graph_.isEdited() ||
      graph_.shownStage() != lastStageOf(whole) ||
      (!isFitted && (graph_.isReducing() || planned()->plan().arenaBytes() <= *recipe().budget)))
    return std::nullopt;
  return OffersKey{staged,
                   {.reduce = {.keepsRounding = whole.reduce.keepsRounding},
                    .bindings = planned()->subject.sizes,
                    .memory = {.options = recipe().options}},
                   *recipe().budget};
}

/// Every change ends here before it is announced, so no result depends on the order of signals.
void MemoryDocument::update() {
  PlansKey wanted{{requestFor(recipe())}, shown_};
  wanted.onInterim = [this, request = wanted.requests[0]](const std::shared_ptr<const MappedPlan>& best) {
    QMetaObject::invokeMethod(
        this, [this, request, best] { takeInterim(request, best); }, Qt::QueuedConnection);
  };
  AlternativesKey options;
  AlternativesKey model;
  for (const Alternative alternative : alternatives()) {
    const std::optional<PlanRequest> request = requestFor(recipe().varied(alternative));
    if (alternative == recipe().shownBeside) wanted.requests[1] = request;
    if (request)
      (alternative == Alternative::OtherModel ? model : options).requests.emplace(alternative, *request);
  }
  const auto when = [](bool holds, auto key) { return holds ? std::optional(std::move(key)) : std::nullopt; };
  const bool isOtherPlan = planning_.follow(when(wanted.requests[0].has_value(), wanted));

  const bool holds = planned() && shown_.requests[0] && shown_.requests[0] == wanted.requests[0];
  const bool mayStart = isShowing_ && isCurrent();
  const bool areOtherOptions =
      otherOptions_.follow(when(holds && !options.requests.empty(), options), mayStart);
  const bool isOtherModel = otherModel_.follow(when(holds && !model.requests.empty(), model), mayStart);
  const bool isOtherPlot =
      plotting_.follow(when(holds && !plottedDim_.empty(), PlotKey{planned(), plottedDim_}), mayStart);
  const bool isOtherRun =
      running_.follow(when(holds && planned()->subject.model, ArenaRunKey{planned()}), mayStart);

  const std::optional<OffersKey> offers = offersToFind();
  isFitting_ = offers.has_value();
  if (offering_.follow(offers, isShowing_)) emit offersChanged();
  if (isOtherRun) emit arenaRunChanged();
  if (areOtherOptions || isOtherModel) emit alternativesChanged();
  if (isOtherPlot) emit plotChanged();
  if (isOtherPlan) emit plansChanged();
}

void MemoryDocument::takeInterim(const std::optional<PlanRequest>& request,
                                 std::shared_ptr<const MappedPlan> best) {
  if (!planning_.isRunning() || request != requestFor(recipe())) return;
  shown_ = {.plans = {std::move(best)}};
  emit plansChanged();
}

void MemoryDocument::takePlans() {
  shown_ = planning_.get() ? *planning_.get() : Plans();
  const Model* model = planned() ? planned()->subject.model.get() : nullptr;
  const std::vector<std::string> dims = model ? namedDims(inputTypes(*model)) : std::vector<std::string>();
  if (std::ranges::count(dims, plottedDim_) == 0) plottedDim_ = dims.empty() ? "" : dims.front();
  update();
  emit plansChanged();
}

QString MemoryDocument::problem() const {
  return planning_.failure() == QString() ? tr("Planning was cancelled. F5 starts it again.")
                                          : planning_.failure().value_or("");
}

std::optional<ArenaRun> MemoryDocument::arenaRun() const {
  if (const std::optional<QString>& failure = running_.failure())
    return ArenaRun{.reason = (failure->isEmpty() ? tr("it was cancelled") : *failure).toStdString()};
  return running_.get() ? std::optional(*running_.get()) : std::nullopt;
}

std::optional<std::int64_t> MemoryDocument::arenaBytesOf(Alternative alternative) const {
  const ArenaSizes* sizes = (alternative == Alternative::OtherModel ? otherModel_ : otherOptions_).get();
  return sizes && sizes->contains(alternative) ? std::optional(sizes->at(alternative)) : std::nullopt;
}

void MemoryDocument::setPlottedDim(std::string dim) {
  plottedDim_ = std::move(dim);
  update();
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
    const bool isSelected = (!list_ || plan.subject.name == listName()) && selectedBuffer_ &&
                            *selectedBuffer_ < plan.plan().tensors.size();
    return isSelected ? std::vector{*selectedBuffer_} : std::vector<std::size_t>();
  }
  const std::optional<Side> side = graph_.sideOf(*plan.subject.model);
  if (!side) return {};
  const std::vector<NodeId> selected = selectedInFinal(graph_, *side);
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
  // The timeline may show a moment that does not have the node yet.
  if (side == Side::After && !graph_.moment()->isFinal()) graph_.showMoment(graph_.reduced()->journal.size());
  graph_.select({.node = picked.producer, .side = *side});
}

}  // namespace gw
