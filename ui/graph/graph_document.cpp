#include "ui/graph/graph_document.h"

#include <map>

#include "core/base/error.h"
#include "core/onnx/model_file.h"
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

GraphDocument::GraphDocument(BoxMetrics metrics)
    : metrics_(std::move(metrics)), recipe_({}, [this] { followRecipe(); }) {
  // A result for other rules than those shown must not stay, or it could be saved.
  const auto dropResult = [this] { adopt(nullptr, {}, {}); };
  connect(&reducing_, &Job::cancelled, this, dropResult);
  connect(&reducing_, &Job::failed, this, dropResult);
}

void GraphDocument::followRecipe() {
  emit recipeChanged();
  if (recipe().reduce != reducedWith_) return reduce();
  analysis_.restart(opened_, isReducing() ? nullptr : reduced_, recipe());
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
  adopt(nullptr, {});
}

void GraphDocument::reduce() {
  reducedWith_ = recipe().reduce;
  if (!opened_) return analysis_.restart(nullptr, nullptr, recipe());
  reducing_.start(tr("Reducing"), [this, opened = opened_, before = before_.drawing, options = reducedWith_,
                                   sets = sets_, metrics = metrics_](const Progress& progress) {
    auto reduced = reduceModel(opened, options, progress.slice(0, 0.75), sets);
    Picture after = pictureOf(reduced->reduction.model, metrics, progress.slice(0.75, 1));
    Correspondence link = before && after.drawing
                              ? correspondenceOf(*before, *after.drawing, reduced->provenance)
                              : Correspondence();
    return [this, reduced, after, link] { adopt(reduced, after, link); };
  });
  analysis_.restart(opened_, nullptr, recipe());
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
  adopt(nullptr, {}, {});
  opened_ = std::move(opened);
  before_ = std::move(picture);
  recipe_.reset({});
  reduce();
  emit modelChanged();
  emit recipeChanged();
  emit selectionChanged();
}

void GraphDocument::adopt(std::shared_ptr<const ReducedModel> reduced, Picture picture,
                          Correspondence correspondence) {
  // Only the original's ids mean the same in another reduction.
  if (selection_.rewrite ||
      (reduced_ && selection_.node && !reduced_->provenance.isOriginal(selection_.node)))
    selection_ = {};
  reduced_ = std::move(reduced);
  after_ = std::move(picture);
  correspondence_ = std::move(correspondence);
  analysis_.restart(opened_, reduced_, recipe());
  emit reductionChanged();
}

const Model* GraphDocument::model(Side side) const {
  if (side == Side::Before) return opened_ ? &opened_->model : nullptr;
  return reduced_ ? &reduced_->reduction.model : nullptr;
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
  if (!reduced_) return drawing->boxesOf({selection_.node});
  const Provenance& provenance = reduced_->provenance;
  if (selection_.rewrite) {
    return drawing->boxesOf(side == Side::Before ? provenance.originsOf(*selection_.rewrite)
                                                 : provenance.survivorsOf(*selection_.rewrite));
  }
  if (!selection_.node) return {};
  return drawing->boxesOf(side == Side::Before ? provenance.inOriginal(selection_.node)
                                               : provenance.inResult(selection_.node));
}

}  // namespace gw
