#include "core/pictures/pictures.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/graph/traversal.h"

namespace gw {
namespace {

const Function* functionWithBody(const Model& model, GraphId graph) {
  const auto found = std::ranges::find(model.functions(), graph, &Function::body);
  return found == model.functions().end() ? nullptr : &*found;
}

bool isLive(const Model& model, GraphId graph) {
  if (!model.has(graph)) return false;
  GraphId root = graph;
  while (model.graph(root).parent) root = model.graph(root).parent;
  const Function* function = functionWithBody(model, root);
  return (root == Model::kMainGraph || (function && function->present)) &&
         std::ranges::count(graphsWithin(model, root), graph) > 0;
}

/// A body that was inlined, or that is a copy made by inlining, is on one side only. The other then shows the
/// graph around it.
Outline outlineIn(const Model& model, const Model& original, const View& view,
                  const std::vector<NodeId>& focus) {
  GraphId graph = Model::kMainGraph;
  for (const Place& place : view.path) {
    if (isLive(model, place.graph)) graph = place.graph;
  }
  Outline outline = outlineOf(model, {graph, &original, view.foldsQuantization});
  return view.focus.empty() ? outline : neighbourhoodOf(outline, focus);
}

Picture pictureOf(Outline outline, const DrawOptions& options, const Progress& progress) {
  if (outline.boxes.empty()) return {nullptr, "There is nothing to draw on this side."};
  try {
    return {std::make_shared<const Drawing>(draw(std::move(outline), options, progress))};
  } catch (const Error& error) {
    return {nullptr, error.what()};
  }
}

/// An added node goes beside a removed one of its operator, and failing that beside the last that it stands
/// for.
void markReplacements(Outline& after, const Model& original, const Provenance& provenance) {
  for (Box& box : after.boxes) {
    if (provenance.isOriginal(box.node)) continue;
    for (const NodeId origin : provenance.inOriginal(box.node)) {
      const bool isSettled = box.replaces && original.node(box.replaces).opType == box.title;
      if (!isSettled && provenance.removedBy(origin) && !original.node(origin).is("Constant"))
        box.replaces = origin;
    }
  }
}

Correspondence correspondenceOf(const Drawing& before, const Drawing& after, const Provenance& provenance) {
  std::vector<Correspondence::Anchor> anchors;
  for (int box = 0; box < std::ssize(after.boxes); ++box) {
    const Box& shown = after.boxes[box];
    int origin = before.counterpartOf(shown);
    if (origin < 0 && shown.node) {
      const std::vector<int> origins = before.boxesOf(provenance.inOriginal(shown.node));
      if (!origins.empty()) origin = origins.back();
    }
    if (origin >= 0)
      anchors.push_back({before.layout.boxes[origin].center(), after.layout.boxes[box].center()});
  }
  return Correspondence(std::move(anchors));
}

}  // namespace

std::vector<Place> pathTo(const Model& model, GraphId graph) {
  std::vector<Place> path;
  for (; graph && graph != Model::kMainGraph; graph = model.graph(graph).parent) {
    Place& place = *path.insert(path.begin(), {graph, model.graph(graph).name});
    if (const Function* function = functionWithBody(model, graph)) place.title = function->name;
    if (!model.graph(graph).parent) break;
    for (const NodeId id : model.graph(model.graph(graph).parent).nodes) {
      for (const Attribute& attribute : model.node(id).attributes) {
        if (std::ranges::count(attribute.subgraphs(), graph) > 0)
          place.title = model.node(id).opType + ' ' + attribute.name;
      }
    }
  }
  return path;
}

Pictures drawPictures(const Model& original, std::shared_ptr<const Moment> moment, View view,
                      const BoxMetrics& metrics, const Pictures& previous, const Progress& progress) {
  Pictures pictures{.moment = std::move(moment), .view = std::move(view)};
  const View& shown = pictures.view;
  const Provenance* provenance = pictures.moment ? &pictures.moment->provenance() : nullptr;
  std::vector<NodeId> focus = shown.focus;
  for (const NodeId id : provenance ? shown.focus : std::vector<NodeId>())
    std::ranges::copy(provenance->inResult(id), std::back_inserter(focus));

  const bool isSameGraph =
      shown.path == previous.view.path && shown.foldsQuantization == previous.view.foldsQuantization;
  const bool hasOutline =
      previous.outline && isSameGraph && shown.focus.empty() && previous.view.focus.empty();
  pictures.outline = hasOutline
                         ? previous.outline
                         : std::make_shared<const Outline>(outlineIn(original, original, shown, focus));
  Outline after = provenance ? outlineIn(pictures.moment->model(), original, shown, focus) : Outline();
  const bool isOverlaid = shown.isOverlay && provenance;
  if (isOverlaid) markReplacements(after, original, *provenance);
  const Outline overlay = isOverlaid ? overlayOf(*pictures.outline, std::exchange(after, {})) : Outline();
  const Outline& before = isOverlaid ? overlay : *pictures.outline;

  pictures.collapsed = shown.collapsed;
  expandAround(before, shown.revealed, pictures.collapsed);
  expandAround(after, shown.revealed, pictures.collapsed);
  const bool looksTheSame = previous.before.drawing && !shown.isOverlay && !previous.view.isOverlay &&
                            isSameGraph && shown.focus == previous.view.focus &&
                            pictures.collapsed == previous.collapsed;
  pictures.before = looksTheSame ? previous.before
                                 : pictureOf(before, {metrics, pictures.collapsed, shown.hasFrames},
                                             progress.slice(0, 0.6));
  if (!provenance || shown.isOverlay) return pictures;
  pictures.after = pictureOf(std::move(after),
                             {metrics, pictures.collapsed, shown.hasFrames, pictures.before.drawing.get()},
                             progress.slice(0.6, 1));
  if (pictures.before.drawing && pictures.after.drawing)
    pictures.beforeToAfter = correspondenceOf(*pictures.before.drawing, *pictures.after.drawing, *provenance);
  return pictures;
}

Pictures drawOverview(const Model& original, const BoxMetrics& metrics, const Progress& progress) {
  const Pictures bare{.outline = std::make_shared<const Outline>(outlineIn(original, original, {}, {}))};
  return drawPictures(original, nullptr, {.collapsed = overviewOf(*bare.outline)}, metrics, bare, progress);
}

}  // namespace gw
