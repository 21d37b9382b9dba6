#include "ui/graph/graph_document.h"

#include "core/onnx/model_file.h"
#include "core/project/extraction.h"
#include "ui/common/text.h"

namespace gw {

GraphDocument::GraphDocument(BoxMetrics metrics)
    : metrics_(std::move(metrics)), recipe_({}, [this] { followRecipe(); }) {
  // A result for other rules than those shown must not stay, or it could be saved.
  connect(&reducing_, &Job::cancelled, this, &GraphDocument::dropReduction);
  connect(&reducing_, &Job::failed, this, &GraphDocument::dropReduction);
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

bool GraphDocument::canSave() const {
  const Verification* verification = analysis_.verification();
  return reduced_ && !reduced_->comparedWith && !isReducing() && !saving_.isRunning() && verification &&
         verification->verdict != Verdict::Differs;
}

void GraphDocument::open(const ModelSource& source) {
  opening_.start(tr("Opening %1").arg(qt(source.displayName())), [this, source, metrics = metrics_](
                                                                     const Progress& progress) {
    auto opened = openModel(source, progress.slice(0, 0.6));
    return [this, opened, pictures = drawOverview(opened->model, metrics, progress.slice(0.6, 1))] {
      adopt(opened, pictures);
    };
  });
}

void GraphDocument::close() {
  opening_.cancel();
  adopt(std::shared_ptr<const OpenedModel>(), {});
}

void GraphDocument::compareWith(const QString& path) {
  const ModelSource source{.path = toPath(path)};
  opening_.start(tr("Opening %1").arg(qt(source.displayName())), [this, source](const Progress& progress) {
    return [this, other = openModel(source, progress)] {
      compared_ = other;
      Recipe changed = recipe();
      changed.comparedWith = other->source.path;
      if (changed == recipe()) return reduce();
      setRecipe(std::move(changed), tr("Compare"));
    };
  });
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

void GraphDocument::save(const QString& path) {
  if (!canSave()) {
    emit saving_.failed(tr("%1 was not saved, because the reduced model is not ready.").arg(path));
    return;
  }
  saving_.start(tr("Saving"), [this, reduced = reduced_, path](const Progress& progress) {
    saveModel(reduced->reduction.model, toPath(path), progress);
    return [this, path] { emit saved(path); };
  });
}

void GraphDocument::extractSelection(const QString& path) {
  std::vector<NodeId> nodes = selection_.nodes();
  const auto isNew = [&](NodeId id) { return !reduced_->provenance.isOriginal(id); };
  const bool isAfter = stage() && (selection_.side == Side::After || std::ranges::any_of(nodes, isNew));
  using ModelPtr = std::shared_ptr<const Model>;
  const ModelPtr source =
      isAfter ? ModelPtr(pictures_.stage, &stage()->model()) : ModelPtr(opened_, &opened_->model);
  // A group also lists the nodes of its subgraphs, and in an overlay those that were removed.
  if (nodes.size() > 1)
    std::erase_if(nodes, [&](NodeId id) {
      return !source->node(id).present || source->node(id).graph != view_.graph();
    });
  saving_.start(tr("Extracting"), [this, nodes, path, source](const Progress& progress) {
    saveModel(extractSubgraph(*source, nodes), toPath(path), progress);
    return [this, path] { emit saved(path); };
  });
}

void GraphDocument::adopt(std::shared_ptr<const OpenedModel> opened, Pictures pictures) {
  reducing_.cancel();
  selection_ = {};
  dropReduction();
  drawing_.cancel();
  opened_ = std::move(opened);
  compared_.reset();
  pictures_ = std::move(pictures);
  view_ = pictures_.view;
  overview_ = view_.collapsed;
  // The user's runtime and its memory stay the same from one model to the next.
  recipe_.reset({.memory = recipe().memory});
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

QString GraphDocument::suggestedPath(const QString& suffix) const {
  const ModelSource& source = opened_->source;
  const std::filesystem::path original =
      source.sample.empty() ? source.path : std::filesystem::path(source.sample);
  return qt((original.parent_path() / original.stem()).string()) + suffix;
}

const Model& GraphDocument::modelOf(NodeId id) const {
  return !reduced_ || reduced_->provenance.isOriginal(id) ? opened_->model : reduced_->reduction.model;
}

void GraphDocument::select(Selection selection) {
  selection_ = std::move(selection);
  std::vector<NodeId> nodes = selection_.rewrite
                                  ? reduced_->reduction.journal[*selection_.rewrite].removedNodes()
                                  : selection_.nodes();
  if (nodes.empty() && selection_.rewrite) nodes = reduced_->reduction.journal[*selection_.rewrite].heirs;
  if (selection_.port && picture(Side::Before).drawing && selectedBoxes(Side::Before).empty()) {
    view_.path.clear();
    view_.focus.clear();
  }
  if (!nodes.empty()) {
    const GraphId graph = modelOf(nodes.front()).node(nodes.front()).graph;
    if (graph != view_.graph()) view_.path = pathTo(modelOf(nodes.front()), graph);
    const bool isInFocus = std::ranges::any_of(std::array{Side::Before, Side::After},
                                               [&](Side side) { return !selectedBoxes(side).empty(); });
    if (!isInFocus) view_.focus.clear();
    // A weight can have readers all over the model, which are better left folded away.
    constexpr std::size_t kMostRevealed = 24;
    if (selection_.rewrite)
      std::ranges::copy(reduced_->provenance.originsOf(*selection_.rewrite), std::back_inserter(nodes));
    nodes.resize(std::min(nodes.size(), kMostRevealed));
    if (!view_.collapsed.empty()) view_.revealed = std::move(nodes);
  }
  isRevealing_ = !isDrawn();
  emit selectionChanged();
  redraw();
}

void GraphDocument::pick(Selection selection) {
  selection_ = std::move(selection);
  isRevealing_ = false;
  emit selectionChanged();
}

std::vector<NodeId> GraphDocument::selectedOriginals() const {
  if (!reduced_) return selection_.nodes();
  std::vector<NodeId> originals;
  for (const NodeId id : selection_.nodes())
    std::ranges::copy(reduced_->provenance.inOriginal(id), std::back_inserter(originals));
  return originals;
}

std::vector<NodeId> GraphDocument::selectedInFinal(Side side) const {
  if (!reduced_) return selection_.nodes();
  const Stage last(reduced_, reduced_->reduction.journal.size());
  return selectedNodes(side, &last);
}

std::vector<NodeId> GraphDocument::selectedNodes(Side side, const Stage* after) const {
  if (!reduced_) return selection_.nodes();
  const std::optional<std::size_t> rewrite = selection_.rewrite;
  const Provenance& sofar = after->provenance();
  if (side == Side::Before) return rewrite ? reduced_->provenance.originsOf(*rewrite) : selectedOriginals();
  if (rewrite && *rewrite < after->rewrites()) return sofar.survivorsOf(*rewrite);
  std::vector<NodeId> survivors;
  for (const NodeId id : rewrite ? reduced_->provenance.originsOf(*rewrite) : selection_.nodes())
    std::ranges::copy(sofar.inResult(id), std::back_inserter(survivors));
  return survivors;
}

std::vector<int> GraphDocument::selectedBoxes(Side side) const {
  const Drawing* drawing = picture(side).drawing.get();
  if (!drawing) return {};
  if (selection_.port)
    return drawing->ports.contains(*selection_.port) ? drawing->ports.at(*selection_.port)
                                                     : std::vector<int>();
  if (selection_.group)
    return drawing->groups.contains(*selection_.group) ? drawing->groups.at(*selection_.group)
                                                       : std::vector<int>();
  if (!pictures_.view.isOverlay) return drawing->boxesOf(selectedNodes(side));
  if (!selection_.rewrite) return drawing->boxesOf(selection_.nodes());
  std::vector<NodeId> nodes = selectedNodes(Side::Before);
  std::ranges::copy(selectedNodes(Side::After), std::back_inserter(nodes));
  return drawing->boxesOf(nodes);
}

}  // namespace gw
