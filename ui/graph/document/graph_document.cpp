#include "ui/graph/document/graph_document.h"

#include "ui/common/text.h"

// How the reduction and the pictures follow from the model and the recipe.
namespace gw {

GraphDocument::GraphDocument(BoxMetrics metrics)
    : metrics_(std::move(metrics)), recipe_({}, [this] { followRecipe(); }) {
  // A result for other rules than those shown must not stay, or it could be saved.
  connect(&reducing_, &Job::cancelled, this, &GraphDocument::dropReduction);
  connect(&reducing_, &Job::failed, this, &GraphDocument::dropReduction);
  connect(&opening_, &Job::cancelled, this, [this] {
    if (held_ && !opened_) emit modelMissed(tr("Opening it was cancelled"));
  });
  connect(&analysis_, &ModelAnalysis::costsChanged, this, [this] {
    if (coloring_ != Coloring::Class) emit colorsChanged();
  });
}

void GraphDocument::followRecipe() {
  emit recipeChanged();
  if (recipe().reduce != reducedWith_.reduce || recipe().comparedWith != reducedWith_.comparedWith)
    return reduce();
  if (recipe().bindings != analysedWith_.bindings || recipe().inputsFile != analysedWith_.inputsFile)
    restartAnalysis();
}

void GraphDocument::restartAnalysis() {
  analysedWith_ = recipe();
  analysis_.verify(isReducing() ? nullptr : reduced_, recipe());
  analysis_.inferShapes(Side::Before, {opened_, model(Side::Before)}, recipe().bindings);
  analysis_.inferShapes(Side::After, {pictures_.stage, model(Side::After)}, recipe().bindings);
}

void GraphDocument::reduce() {
  reducedWith_ = recipe();
  if (!opened_) return restartAnalysis();
  reducing_.start(
      isComparing() ? tr("Comparing") : tr("Reducing"),
      [this, opened = opened_, known = compared_, wanted = reducedWith_, sets = sets_, view = view_,
       previous = pictures_, metrics = metrics_](const Progress& progress) {
        const Progress first = progress.slice(0, 0.75);
        const auto other = [&] {
          return known && known->source.path == wanted.comparedWith
                     ? known
                     : openModel({.path = wanted.comparedWith});
        };
        auto reduced = wanted.comparedWith.empty() ? reduceModel(opened, wanted.reduce, first, sets)
                                                   : gw::compareWith(opened, *other(), first);
        const auto stage = std::make_shared<const Stage>(reduced, reduced->reduction.journal.size());
        return [this, reduced,
                pictures = drawPictures(opened->model, stage, view, metrics, previous,
                                        progress.slice(0.75, 1))] { adopt(reduced, pictures); };
      });
  restartAnalysis();
}

void GraphDocument::adopt(std::shared_ptr<const OpenedModel> opened, Pictures pictures, Recipe recipe) {
  reducing_.cancel();
  selection_ = {};
  dropReduction();
  drawing_.cancel();
  opened_ = std::move(opened);
  compared_.reset();
  pictures_ = std::move(pictures);
  view_ = pictures_.view;
  overview_ = view_.collapsed;
  recipe_.reset(std::move(recipe));
  reduce();
  emit modelChanged();
  emit picturesChanged();
  emit recipeChanged();
  emit selectionChanged();
}

void GraphDocument::dropReduction() {
  Pictures bare{.view = pictures_.view, .collapsed = pictures_.collapsed, .outline = pictures_.outline};
  if (!bare.view.isOverlay) bare.before = pictures_.before;
  bare.view.isOverlay = false;
  adopt(std::shared_ptr<const ReducedModel>(), std::move(bare));
}

void GraphDocument::adopt(std::shared_ptr<const ReducedModel> reduced, Pictures pictures) {
  drawing_.cancel();
  // Only the original's ids mean the same in another reduction.
  if (selection_.rewrite || selectedOriginals() != selection_.nodes()) selection_ = {};
  selection_.side = Side::Before;
  reduced_ = std::move(reduced);
  wantedStage_ = reduced_ ? reduced_->reduction.journal.size() : 0;
  pictures_ = std::move(pictures);
  restartAnalysis();
  emit reductionChanged();
  emit picturesChanged();
  redraw();
}

void GraphDocument::adopt(Pictures pictures) {
  pictures_ = std::move(pictures);
  analysis_.inferShapes(Side::After, {pictures_.stage, model(Side::After)}, recipe().bindings);
  emit picturesChanged();
  if (isRevealing_) emit selectionChanged();
  isRevealing_ = isRevealing_ && !isDrawn();
  redraw();
}

bool GraphDocument::isDrawn() const {
  return pictures_.view == view_ && (!stage() || stage()->rewrites() == wantedStage_);
}

// A running job is left to finish, or a steady drag on the timeline would never show anything.
void GraphDocument::redraw() {
  if (!opened_ || isDrawn() || drawing_.isRunning()) return;
  drawing_.start(
      tr("Drawing"), [this, opened = opened_, reduced = reduced_, count = wantedStage_, view = view_,
                      previous = pictures_, metrics = metrics_](const Progress& progress) {
        const auto stage = !reduced || previous.stage->rewrites() == count
                               ? previous.stage
                               : std::make_shared<const Stage>(reduced, count);
        return [this, pictures = drawPictures(opened->model, stage, view, metrics, previous, progress)] {
          adopt(pictures);
        };
      });
}

void GraphDocument::showStage(std::size_t rewrites) {
  wantedStage_ = rewrites;
  select(rewrites > 0 ? Selection{.rewrite = rewrites - 1} : Selection());
}

void GraphDocument::setView(View view) {
  view_ = std::move(view);
  redraw();
}

void GraphDocument::setColoring(Coloring coloring) {
  coloring_ = coloring;
  emit colorsChanged();
}

const Model* GraphDocument::model(Side side) const {
  if (side == Side::Before) return opened_ ? &opened_->model : nullptr;
  return stage() ? &stage()->model() : nullptr;
}

std::shared_ptr<const Model> GraphDocument::finalModel(Side side) const {
  if (side == Side::Before) return {opened_, model(side)};
  return {reduced_, reduced_ ? &reduced_->reduction.model : nullptr};
}

std::optional<Side> GraphDocument::sideOf(const Model& model) const {
  for (const Side side : {Side::Before, Side::After}) {
    if (finalModel(side).get() == &model) return side;
  }
  return std::nullopt;
}

const Model& GraphDocument::modelOf(NodeId id) const {
  return !reduced_ || reduced_->provenance.isOriginal(id) ? opened_->model : reduced_->reduction.model;
}

}  // namespace gw
