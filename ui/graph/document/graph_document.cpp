#include "ui/graph/document/graph_document.h"

#include <future>

#include "core/edit/names.h"
#include "core/run/difference.h"
#include "ui/graph/document/selected.h"

namespace gw {
namespace {

/// What is left of them without a reduction.
Pictures beforeAlone(const Pictures& pictures) {
  Pictures bare{.view = pictures.view, .collapsed = pictures.collapsed, .outline = pictures.outline};
  if (!bare.view.isOverlay) bare.before = pictures.before;
  bare.view.isOverlay = false;
  return bare;
}

/// A large model takes as long to free as to draw.
template <class T>
void freeInBackground(T old) {
  // Dropping a future waits for its thread, so that is left to the next thread, and at last to the program's
  // end.
  static std::future<void> latest;
  latest = std::async(std::launch::async, [doomed = std::move(old), earlier = std::move(latest)]() mutable {
    doomed = {};
    earlier = {};
  });
}

bool askTheSameBase(const Recipe& a, const Recipe& b) {
  const StageId stage = stageBeforeLast(a);
  return a.edits == b.edits && stage == stageBeforeLast(b) &&
         askTheSameOfStages(a.upTo(stage), b.upTo(stage));
}

/// Less what it names that the model no longer has.
View viewOn(const Model& model, View view) {
  for (std::vector<NodeId>* nodes : {&view.focus, &view.revealed})
    std::erase_if(*nodes, [&](NodeId id) { return !model.has(id) || !model.node(id).present; });
  view.path.erase(
      std::ranges::find_if(view.path, [&](const Place& place) { return !model.has(place.graph); }),
      view.path.end());
  return view;
}

}  // namespace

QString titleOfWork(StageId stage) {
  return std::array{QObject::tr("Editing"),    QObject::tr("Editing"), QObject::tr("Reducing"),
                    QObject::tr("Quantizing"), QObject::tr("Fitting"), QObject::tr("Comparing")}
      .at(static_cast<std::size_t>(stage));
}

QString titleOfStage(StageId stage) {
  return std::array{QObject::tr("Opened"),    QObject::tr("Edited"), QObject::tr("Reduced"),
                    QObject::tr("Quantized"), QObject::tr("Fitted"), QObject::tr("Compared")}
      .at(static_cast<std::size_t>(stage));
}

GraphDocument::Base GraphDocument::EditingKey::derive(const Progress& progress) const {
  const StagedModelPtr edited = runStages(known, recipe.upTo(StageId::Edited), progress.slice(0, 0.2));
  const StagedModelPtr before =
      runStages(known->at(edited->id()) == edited.get() ? known : edited,
                recipe.upTo(stageBeforeLast(recipe)), progress.slice(0.2, 0.7), standardSets(), decodeImage);
  View alone = viewOn(before->model, view);
  alone.isOverlay = false;
  return {recipe, edited, before,
          drawPictures(before->model, nullptr, std::move(alone), metrics, {}, progress.slice(0.7, 1))};
}

bool GraphDocument::EditingKey::operator==(const EditingKey& other) const {
  return opened == other.opened && askTheSameBase(recipe, other.recipe);
}

Pictures GraphDocument::StagingKey::derive(const Progress& progress) const {
  const auto last = std::make_shared<const Moment>(
      runStages(known, recipe, progress.slice(0, 0.75), *ruleSets, decodeImage));
  return drawPictures(before->model, last, view, metrics, previous, progress.slice(0.75, 1));
}

Pictures GraphDocument::DrawingKey::derive(const Progress& progress) const {
  std::shared_ptr<const Moment> moment = previous.moment;
  if (moment && moment->rewrites() != rewrites)
    moment = std::make_shared<const Moment>(moment->staged(), rewrites);
  return drawPictures(before->model, moment, view, metrics, previous, progress);
}

GraphDocument::GraphDocument(BoxMetrics metrics) : metrics_(std::move(metrics)) {
  setRuleSets(standardSets());
  for (const auto signal : {&ModelAnalysis::costsChanged, &ModelAnalysis::departuresChanged}) {
    connect(&analysis_, signal, this, [this] {
      if (coloring_ != Coloring::Class) emit colorsChanged();
    });
  }
}

Recipe GraphDocument::shownRecipe() const {
  Recipe shown = recipe();
  if (!shown.isComparing())
    shown.stopsAfter = shown.quantize.isOn && shown.quantize.settings.needsData()
                           ? std::min(wantedStage_, StageId::Quantized)
                           : wantedStage_;
  return shown;
}

bool GraphDocument::awaitsData() const {
  return shownStage() == StageId::Quantized && recipe().quantize.settings.needsData();
}

QString GraphDocument::obstacle() const {
  if (awaitsData())
    return tr(
        "int8 needs data to measure each tensor's range on.\nChoose some on the left, or another type.");
  return shownStage() > StageId::Reduced ? staging_.failure().value_or("") : QString();
}

void GraphDocument::showStage(StageId stage) {
  wantedStage_ = stage;
  followRecipe();
}

std::shared_ptr<const QuantizationStudy> GraphDocument::ownStudy() const {
  const StagedModelPtr& known = own_ ? own_->known : known_;
  const StagedModel* quantized = known ? known->at(StageId::Quantized) : nullptr;
  return quantized ? quantized->study : ownRecipe().quantize.stored;
}

/// The later stages stay known while an earlier one is looked at.
void GraphDocument::remember(const StagedModelPtr& staged) {
  if (latest(staged->id()) != staged.get()) freeInBackground(std::exchange(known_, staged));
}

/// Every change ends here before it is announced, so no result depends on the order of signals.
void GraphDocument::update() {
  const std::pair asked(recipe().quantize.isOn, recipe().capacity.has_value());
  if (std::exchange(askedStages_, asked) != asked) wantedStage_ = StageId::Compared;
  if (coloring_ == Coloring::Sensitivity && shownStage() != StageId::Quantized) coloring_ = Coloring::Class;
  editing_.follow(opened_ && !isEdited()
                      ? std::optional(EditingKey{opened_, shownRecipe(), known_, view_, metrics_})
                      : std::nullopt);
  staging_.follow(isEdited() && !awaitsData() ? std::optional(StagingKey{base_.before, shownRecipe(), known_,
                                                                         sets_, view_, pictures_, metrics_})
                                              : std::nullopt);
  // A running drawing is left to finish, or a steady drag on the timeline would never show anything.
  if (!drawing_.isRunning())
    drawing_.follow(!opened_ || isDrawn()
                        ? std::nullopt
                        : std::optional(DrawingKey{wantedMoment_, view_, base_.before, pictures_, metrics_}));
  analysis_.follow(model(Side::Before), model(Side::After), staging_.get() ? staged(Side::After) : nullptr,
                   isEdited() ? base_.edited : nullptr, recipe(), coloring_ == Coloring::Difference);
}

bool GraphDocument::isEdited() const {
  return opened_ && askTheSameBase(base_.recipe, shownRecipe());
}

void GraphDocument::followRecipe() {
  update();
  if (awaitsData() && reduced()) replaceReduction(beforeAlone(pictures_));
  emit recipeChanged();
}

void GraphDocument::reduce(const StagedModelPtr& known) {
  // Whatever was found elsewhere has to rest on the model that is shown.
  const StagedModelPtr& start = base_.before->id() > base_.edited->id() ? base_.before : base_.edited;
  known_ = known && known->input == start ? known : start;
  editing_.forget();
  staging_.forget();
  update();
}

void GraphDocument::show(const StagedModelPtr& edited, Pictures pictures, Recipe recipe) {
  own_.reset();
  const Base base{{.edits = recipe.edits}, edited, edited};
  recipe_.reset(std::move(recipe));
  const Collapsed overview = pictures.view.collapsed;
  replaceModel(
      {edited && edited->input ? edited->input : edited, edited, std::move(pictures), overview, base});
}

void GraphDocument::showAside(const StagedModelPtr& opened, Pictures pictures) {
  if (!own_) own_ = {opened_, known_, beforeAlone(pictures_), overview_, base_};
  asideRecipe_.reset({.memory = recipe_.get().memory});
  const Collapsed overview = pictures.view.collapsed;
  replaceModel({opened, opened, std::move(pictures), overview, {{}, opened, opened}});
}

void GraphDocument::leaveAside() {
  if (own_) replaceModel(*std::exchange(own_, std::nullopt));
}

void GraphDocument::replaceModel(Shown shown) {
  // Views let go of the old model before it goes.
  const StagedModelPtr old = std::exchange(opened_, nullptr);
  const Base oldBase = std::exchange(base_, {});
  selection_ = {};
  wantedStage_ = StageId::Compared;
  profiles_.clear();
  if (coloring_ == Coloring::Profile) coloring_ = Coloring::Class;
  replaceReduction({});

  opened_ = std::move(shown.opened);
  known_ = std::move(shown.known);
  base_ = std::move(shown.base);
  pictures_ = std::move(shown.pictures);
  overview_ = std::move(shown.overview);
  view_ = pictures_.view;
  if (opened_ && shownStage() == StageId::Quantized) coloring_ = Coloring::Sensitivity;
  update();
  emit modelChanged();
  emit editedChanged();
  emit picturesChanged();
  emit recipeChanged();
  emit selectionChanged();
}

void GraphDocument::takeBase() {
  if (!editing_.get()) return replaceReduction(beforeAlone(pictures_));
  Base old = std::exchange(base_, *editing_.get());
  const Selection kept = carriedOver(std::exchange(selection_, {}), old.before->model, base_.before->model);
  remember(base_.before->id() > base_.edited->id() ? base_.before : base_.edited);
  view_ = viewOn(base_.before->model, view_);
  replaceReduction(std::exchange(base_.pictures, {}));
  emit editedChanged();
  if (kept.node || (kept.port && findTensor(before()->model, *kept.port))) pick(kept);
  freeInBackground(std::move(old));
}

// A result for other choices than those shown must not stay, or it could be saved.
void GraphDocument::takeStaged() {
  // A comparison with the opened model leaves the edits out, which are still needed.
  if (staging_.get() && recipe().comparedStage != StageId::Opened) remember(staging_.get()->moment->staged());
  replaceReduction(staging_.get() ? *staging_.get() : beforeAlone(pictures_));
}

void GraphDocument::replaceReduction(Pictures pictures) {
  // Only the original's ids mean the same in another reduction.
  if (selection_.rewrite || selectedOriginals(*this) != selection_.nodes() ||
      (selection_.edge && selection_.edge->side == Side::After))
    selection_ = {};
  selection_.side = Side::Before;
  Pictures old = std::exchange(pictures_, std::move(pictures));
  wantedMoment_ = moment() ? moment()->rewrites() : 0;
  drawing_.forget();
  update();
  emit reductionChanged();
  emit picturesChanged();
  freeInBackground(std::move(old));
}

void GraphDocument::takeDrawing() {
  if (!drawing_.get()) return;
  pictures_ = *drawing_.get();
  update();
  emit picturesChanged();
  if (isRevealing_) emit selectionChanged();
  isRevealing_ = isRevealing_ && !isDrawn();
}

bool GraphDocument::isDrawn() const {
  return pictures_.view == view_ && (!moment() || moment()->rewrites() == wantedMoment_);
}

void GraphDocument::showMoment(std::size_t rewrites) {
  wantedMoment_ = rewrites;
  select(rewrites > 0 ? Selection{.rewrite = rewrites - 1} : Selection());
}

void GraphDocument::setView(View view) {
  view_ = std::move(view);
  update();
}

void GraphDocument::setColoring(Coloring coloring) {
  coloring_ = coloring;
  update();
  emit colorsChanged();
}

const ShownProfile* GraphDocument::profile(Side side) const {
  const auto found = std::ranges::find(profiles_, finalModel(side), &ShownProfile::model);
  return found == profiles_.end() ? nullptr : &*found;
}

void GraphDocument::setProfiles(std::vector<ShownProfile> profiles) {
  profiles_ = std::move(profiles);
  setColoring(Coloring::Profile);
}

double GraphDocument::tolerance() const {
  return recipe().tolerance.value_or(
      defaultTolerance(before()->model, (reduced() ? reduced() : before())->model));
}

void GraphDocument::select(Selection selection) {
  selection_ = std::move(selection);
  view_ = viewOfSelection(*this);
  isRevealing_ = !isDrawn();
  update();
  emit selectionChanged();
}

void GraphDocument::pick(Selection selection) {
  selection_ = std::move(selection);
  isRevealing_ = false;
  emit selectionChanged();
}

std::shared_ptr<const Model> GraphDocument::model(Side side) const {
  if (side == Side::Before) return modelIn(base_.before);
  return {pictures_.moment, moment() ? &moment()->model() : nullptr};
}

StagedModelPtr GraphDocument::staged(Side side) const {
  if (side == Side::Before) return base_.before;
  return moment() ? moment()->staged() : nullptr;
}

std::optional<Side> GraphDocument::sideOf(const Model& model) const {
  for (const Side side : {Side::Before, Side::After}) {
    if (finalModel(side).get() == &model) return side;
  }
  return std::nullopt;
}

const Model& GraphDocument::modelOf(NodeId id) const {
  return !reduced() || reduced()->provenance.isOriginal(id) ? before()->model : reduced()->model;
}

}  // namespace gw
