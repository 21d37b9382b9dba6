#include "ui/graph/graph_document.h"

#include <map>

#include "core/base/error.h"
#include "core/onnx/model_file.h"
#include "core/project/extraction.h"
#include "ui/common/text.h"

namespace gw {
namespace {

Picture pictureOf(const Model& model, const BoxMetrics& metrics, const Progress& progress) {
  try {
    return {std::make_shared<const Drawing>(drawGraph(model, metrics, progress))};
  } catch (const Error& error) {
    return {nullptr, qt(error.what())};
  }
}

Correspondence correspondenceOf(const Drawing& before, const Drawing& after, const Provenance& provenance) {
  std::map<std::string, int> ports;
  for (int box = 0; box < std::ssize(before.boxes); ++box) {
    if (before.boxes[box].port) ports[before.boxes[box].title] = box;
  }
  std::vector<Correspondence::Anchor> anchors;
  for (int box = 0; box < std::ssize(after.boxes); ++box) {
    const Box& shown = after.boxes[box];
    const std::vector<int> origins =
        shown.node ? before.boxesOf(provenance.inOriginal(shown.node)) : std::vector{ports.at(shown.title)};
    if (!origins.empty())
      anchors.push_back({before.layout.boxes[origins.front()].center(), after.layout.boxes[box].center()});
  }
  return Correspondence(std::move(anchors));
}

}  // namespace

std::vector<NodeId> Selection::nodes() const {
  std::vector<NodeId> all = others;
  if (node) all.push_back(node);
  return all;
}

GraphDocument::DrawnStage GraphDocument::draw(std::shared_ptr<const Stage> stage, const Drawing* before,
                                              const BoxMetrics& metrics, const Progress& progress) {
  Picture after = pictureOf(stage->model(), metrics, progress);
  Correspondence link = before && after.drawing
                            ? correspondenceOf(*before, *after.drawing, stage->provenance())
                            : Correspondence();
  return {std::move(stage), std::move(after), std::move(link)};
}

GraphDocument::GraphDocument(BoxMetrics metrics)
    : metrics_(std::move(metrics)), recipe_({}, [this] { followRecipe(); }) {
  // A result for other rules than those shown must not stay, or it could be saved.
  const auto dropResult = [this] { adopt(nullptr, DrawnStage()); };
  connect(&reducing_, &Job::cancelled, this, dropResult);
  connect(&reducing_, &Job::failed, this, dropResult);
}

void GraphDocument::followRecipe() {
  emit recipeChanged();
  if (recipe().reduce != reducedWith_) return reduce();
  restartAnalysis();
}

void GraphDocument::restartAnalysis() {
  analysis_.verify(isReducing() ? nullptr : reduced_, recipe());
  analysis_.inferShapes(Side::Before, {opened_, model(Side::Before)}, recipe().bindings);
  analysis_.inferShapes(Side::After, {stage_, model(Side::After)}, recipe().bindings);
}

bool GraphDocument::canSave() const {
  const Verification* verification = analysis_.verification();
  return reduced_ && !isReducing() && !saving_.isRunning() && verification &&
         verification->verdict != Verdict::Differs;
}

void GraphDocument::open(const ModelSource& source) {
  opening_.start(tr("Opening %1").arg(qt(source.displayName())),
                 [this, source, metrics = metrics_](const Progress& progress) {
                   auto opened = openModel(source, progress.slice(0, 0.6));
                   Picture picture = pictureOf(opened->model, metrics, progress.slice(0.6, 1));
                   return [this, opened, picture] { adopt(opened, picture); };
                 });
}

void GraphDocument::close() {
  opening_.cancel();
  adopt(nullptr, Picture());
}

void GraphDocument::reduce() {
  reducedWith_ = recipe().reduce;
  if (!opened_) return restartAnalysis();
  reducing_.start(tr("Reducing"), [this, opened = opened_, before = before_.drawing, options = reducedWith_,
                                   sets = sets_, metrics = metrics_](const Progress& progress) {
    auto reduced = reduceModel(opened, options, progress.slice(0, 0.75), sets);
    DrawnStage drawn = draw(std::make_shared<const Stage>(reduced, SIZE_MAX), before.get(), metrics,
                            progress.slice(0.75, 1));
    return [this, reduced, drawn] { adopt(reduced, drawn); };
  });
  restartAnalysis();
}

void GraphDocument::showStage(std::size_t rewrites) {
  wantedStage_ = rewrites;
  // The running one is left to finish, or a steady drag would never show anything.
  if (!staging_.isRunning()) startStaging();
}

void GraphDocument::startStaging() {
  if (!reduced_ || wantedStage_ == stage_->rewrites()) return;
  staging_.start(tr("Replaying"), [this, reduced = reduced_, count = wantedStage_, before = before_.drawing,
                                   metrics = metrics_](const Progress& progress) {
    return
        [this, drawn = draw(std::make_shared<const Stage>(reduced, count), before.get(), metrics, progress)] {
          selection_ = {};
          if (drawn.stage->rewrites() > 0) selection_.rewrite = drawn.stage->rewrites() - 1;
          adopt(drawn);
          emit selectionChanged();
          startStaging();
        };
  });
}

void GraphDocument::extractSelection(const QString& path) {
  const std::vector<NodeId> nodes = selection_.nodes();
  const bool isAfter =
      stage_ && (selection_.side == Side::After ||
                 !std::ranges::all_of(nodes, [&](NodeId id) { return reduced_->provenance.isOriginal(id); }));
  using ModelPtr = std::shared_ptr<const Model>;
  saving_.start(tr("Extracting"),
                [this, nodes, path,
                 source = isAfter ? ModelPtr(stage_, &stage_->model())
                                  : ModelPtr(opened_, &opened_->model)](const Progress& progress) {
                  saveModel(extractSubgraph(*source, nodes), toPath(path), progress);
                  return [this, path] { emit saved(path); };
                });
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

void GraphDocument::adopt(std::shared_ptr<const OpenedModel> opened, Picture picture) {
  reducing_.cancel();
  selection_ = {};
  adopt(nullptr, DrawnStage());
  opened_ = std::move(opened);
  before_ = std::move(picture);
  recipe_.reset({});
  reduce();
  emit modelChanged();
  emit recipeChanged();
  emit selectionChanged();
}

void GraphDocument::adopt(std::shared_ptr<const ReducedModel> reduced, DrawnStage drawn) {
  staging_.cancel();
  // Only the original's ids mean the same in another reduction.
  if (selection_.rewrite || (reduced_ && !std::ranges::all_of(selection_.nodes(), [&](NodeId id) {
                               return reduced_->provenance.isOriginal(id);
                             })))
    selection_ = {};
  selection_.side = Side::Before;
  reduced_ = std::move(reduced);
  stage_ = drawn.stage;
  restartAnalysis();
  adopt(std::move(drawn));
  emit reductionChanged();
}

void GraphDocument::adopt(DrawnStage drawn) {
  stage_ = std::move(drawn.stage);
  after_ = std::move(drawn.picture);
  correspondence_ = std::move(drawn.correspondence);
  analysis_.inferShapes(Side::After, {stage_, model(Side::After)}, recipe().bindings);
  emit stageChanged();
}

const Model* GraphDocument::model(Side side) const {
  if (side == Side::Before) return opened_ ? &opened_->model : nullptr;
  return stage_ ? &stage_->model() : nullptr;
}

void GraphDocument::select(Selection selection) {
  selection_ = std::move(selection);
  emit selectionChanged();
}

std::vector<int> GraphDocument::selectedBoxes(Side side) const {
  const Drawing* drawing = picture(side).drawing.get();
  if (!drawing) return {};
  if (selection_.port) {
    std::vector<int> boxes;
    for (int box = 0; box < std::ssize(drawing->boxes); ++box) {
      if (drawing->boxes[box].port && drawing->boxes[box].title == *selection_.port) boxes.push_back(box);
    }
    return boxes;
  }
  if (!reduced_) return drawing->boxesOf(selection_.nodes());
  const Provenance& whole = reduced_->provenance;
  const Provenance& sofar = stage_->provenance();
  if (selection_.rewrite && side == Side::After && *selection_.rewrite < stage_->rewrites())
    return drawing->boxesOf(sofar.survivorsOf(*selection_.rewrite));
  std::vector<NodeId> shown;
  for (const NodeId id : selection_.rewrite ? whole.originsOf(*selection_.rewrite) : selection_.nodes())
    std::ranges::copy(side == Side::Before ? whole.inOriginal(id) : sofar.inResult(id),
                      std::back_inserter(shown));
  return drawing->boxesOf(shown);
}

}  // namespace gw
