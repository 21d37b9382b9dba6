#include "ui/graph/panes/view_moves.h"

#include "ui/graph/document/selected.h"

namespace gw {
namespace {

std::vector<GraphId> bodiesOfSelection(const GraphDocument& document) {
  const Selection& selection = document.selection();
  if (!selection.node || !selection.others.empty()) return {};
  const Model& model = document.modelOf(selection.node);
  return bodiesOf(model, model.node(selection.node));
}

}  // namespace

void setGroupOpen(GraphDocument& document, const std::string& path, bool isOpen) {
  Collapsed collapsed = document.pictures().collapsed;
  if (isOpen) {
    collapsed.erase(path);
  } else {
    collapsed.insert(path);
  }
  setCollapsed(document, std::move(collapsed));
}

void setCollapsed(GraphDocument& document, Collapsed collapsed) {
  View view = document.view();
  view.collapsed = std::move(collapsed);
  view.revealed.clear();
  document.setView(std::move(view));
}

void stepInto(GraphDocument& document, GraphId graph) {
  const Model& first = document.before()->model;
  const Model& model = first.has(graph) ? first : document.reduced()->model;
  View view = document.view();
  const std::vector<Place> path = pathTo(model, graph);
  // A function has no one place in the model, so its way leads on from wherever it is called.
  if (model.graph(graph).parent) {
    view.path = path;
  } else if (std::ranges::count(view.path, path.back()) == 0) {
    view.path.push_back(path.back());
  }
  view.focus.clear();
  document.pick({});
  document.setView(std::move(view));
}

void stepOutTo(GraphDocument& document, std::size_t depth) {
  View view = document.view();
  view.path.resize(depth);
  view.focus.clear();
  document.setView(std::move(view));
}

bool canOpenSelection(const GraphDocument& document) {
  return document.selection().group || !bodiesOfSelection(document).empty();
}

void openSelection(GraphDocument& document) {
  if (const std::optional<std::string> group = document.selection().group) {
    document.pick({});
    return setGroupOpen(document, *group, true);
  }
  const std::vector<GraphId> bodies = bodiesOfSelection(document);
  if (!bodies.empty()) stepInto(document, bodies.front());
}

void closeAroundSelection(GraphDocument& document, Side side) {
  const std::vector<int> boxes = selectedBoxes(document, side);
  const Group* innermost = nullptr;
  for (std::size_t index = 0; !boxes.empty() && index < document.picture(side).drawing->open.size();
       ++index) {
    const Group& group = document.picture(side).drawing->open[index];
    if (boxes.front() >= group.first && boxes.front() < group.end) innermost = &group;
  }
  if (innermost) return setGroupOpen(document, std::string(innermost->path), false);
  const View& view = document.view();
  stepOutTo(document, view.path.size() - (view.focus.empty() && !view.path.empty() ? 1 : 0));
}

void toggleFocus(GraphDocument& document) {
  View view = document.view();
  const std::vector<NodeId> nodes = selectedOriginals(document);
  view.focus = nodes == view.focus ? std::vector<NodeId>() : nodes;
  view.revealed = document.selection().group ? std::vector<NodeId>() : document.selection().nodes();
  document.setView(std::move(view));
}

}  // namespace gw
