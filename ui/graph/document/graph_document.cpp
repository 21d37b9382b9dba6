#include "ui/graph/document/graph_document.h"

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

}  // namespace

Pictures GraphDocument::StagingKey::derive(const Progress& progress) const {
  const auto last =
      std::make_shared<const Moment>(runStages(known, recipe, progress.slice(0, 0.75), *ruleSets));
  return drawPictures(opened->model, last, view, metrics, previous, progress.slice(0.75, 1));
}

Pictures GraphDocument::DrawingKey::derive(const Progress& progress) const {
  std::shared_ptr<const Moment> moment = previous.moment;
  if (moment && moment->rewrites() != rewrites)
    moment = std::make_shared<const Moment>(moment->staged(), rewrites);
  return drawPictures(opened->model, moment, view, metrics, previous, progress);
}

GraphDocument::GraphDocument(BoxMetrics metrics) : metrics_(std::move(metrics)) {
  setRuleSets(standardSets());
  connect(&analysis_, &ModelAnalysis::costsChanged, this, [this] {
    if (coloring_ != Coloring::Class) emit colorsChanged();
  });
}

/// Every change ends here before it is announced, so no result depends on the order of signals.
void GraphDocument::update() {
  staging_.follow(
      opened_ ? std::optional(StagingKey{opened_, recipe(), known_, sets_, view_, pictures_, metrics_})
              : std::nullopt);
  // A running drawing is left to finish, or a steady drag on the timeline would never show anything.
  if (!drawing_.isRunning())
    drawing_.follow(!opened_ || isDrawn()
                        ? std::nullopt
                        : std::optional(DrawingKey{wantedMoment_, view_, opened_, pictures_, metrics_}));
  analysis_.follow(model(Side::Before), model(Side::After), staging_.get() ? staged(Side::After) : nullptr,
                   recipe());
}

void GraphDocument::followRecipe() {
  update();
  emit recipeChanged();
}

void GraphDocument::reduce(StagedModelPtr known) {
  known_ = known ? std::move(known) : opened_;
  staging_.forget();
  update();
}

void GraphDocument::show(StagedModelPtr opened, Pictures pictures, Recipe recipe) {
  own_.reset();
  recipe_.reset(std::move(recipe));
  const Collapsed overview = pictures.view.collapsed;
  replaceModel({opened, std::move(opened), std::move(pictures), overview});
}

void GraphDocument::showAside(StagedModelPtr opened, Pictures pictures) {
  if (!own_) own_ = {opened_, known_, beforeAlone(pictures_), overview_};
  asideRecipe_.reset({.memory = recipe_.get().memory});
  const Collapsed overview = pictures.view.collapsed;
  replaceModel({opened, std::move(opened), std::move(pictures), overview});
}

void GraphDocument::leaveAside() {
  if (own_) replaceModel(*std::exchange(own_, std::nullopt));
}

void GraphDocument::replaceModel(Shown shown) {
  // Views let go of the old model before it goes.
  const StagedModelPtr old = std::exchange(opened_, nullptr);
  selection_ = {};
  replaceReduction({});

  opened_ = std::move(shown.opened);
  known_ = std::move(shown.known);
  pictures_ = std::move(shown.pictures);
  overview_ = std::move(shown.overview);
  view_ = pictures_.view;
  update();
  emit modelChanged();
  emit picturesChanged();
  emit recipeChanged();
  emit selectionChanged();
}

// A result for other choices than those shown must not stay, or it could be saved.
void GraphDocument::takeStaged() {
  if (staging_.get()) known_ = staging_.get()->moment->staged();
  replaceReduction(staging_.get() ? *staging_.get() : beforeAlone(pictures_));
}

void GraphDocument::replaceReduction(Pictures pictures) {
  // Only the original's ids mean the same in another reduction.
  if (selection_.rewrite || selectedOriginals(*this) != selection_.nodes()) selection_ = {};
  selection_.side = Side::Before;
  const Pictures old = std::exchange(pictures_, std::move(pictures));
  wantedMoment_ = moment() ? moment()->rewrites() : 0;
  drawing_.forget();
  update();
  emit reductionChanged();
  emit picturesChanged();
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
  emit colorsChanged();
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
  if (side == Side::Before) return modelIn(opened_);
  return {pictures_.moment, moment() ? &moment()->model() : nullptr};
}

StagedModelPtr GraphDocument::staged(Side side) const {
  if (side == Side::Before) return opened_;
  return moment() ? moment()->staged() : nullptr;
}

std::optional<Side> GraphDocument::sideOf(const Model& model) const {
  for (const Side side : {Side::Before, Side::After}) {
    if (finalModel(side).get() == &model) return side;
  }
  return std::nullopt;
}

const Model& GraphDocument::modelOf(NodeId id) const {
  return !reduced() || reduced()->provenance.isOriginal(id) ? opened_->model : reduced()->model;
}

}  // namespace gw
