#include "ui/graph/document/selected.h"

#include <algorithm>
#include <array>

#include "core/edit/names.h"

namespace gw {
namespace {

std::vector<NodeId> selectedNodes(const GraphDocument& document, Side side, const Moment* after) {
  const Selection& selection = document.selection();
  const StagedModel* reduced = document.reduced();
  if (!reduced) return selection.nodes();
  const std::optional<std::size_t> rewrite = selection.rewrite;
  const Provenance& sofar = after->provenance();
  if (side == Side::Before)
    return rewrite ? reduced->provenance.originsOf(*rewrite) : selectedOriginals(document);
  if (rewrite && *rewrite < after->rewrites()) return sofar.survivorsOf(*rewrite);
  std::vector<NodeId> survivors;
  for (const NodeId id : rewrite ? reduced->provenance.originsOf(*rewrite) : selection.nodes())
    std::ranges::copy(sofar.inResult(id), std::back_inserter(survivors));
  return survivors;
}

}  // namespace

std::vector<NodeId> selectedOriginals(const GraphDocument& document) {
  const Selection& selection = document.selection();
  const StagedModel* reduced = document.reduced();
  if (!reduced) return selection.nodes();
  std::vector<NodeId> originals;
  for (const NodeId id : selection.nodes())
    std::ranges::copy(reduced->provenance.inOriginal(id), std::back_inserter(originals));
  return originals;
}

std::vector<NodeId> selectedInFinal(const GraphDocument& document, Side side) {
  if (!document.reduced()) return document.selection().nodes();
  const Moment last(document.staged(Side::After));
  return selectedNodes(document, side, &last);
}

std::vector<int> selectedBoxes(const GraphDocument& document, Side side) {
  const Selection& selection = document.selection();
  const Drawing* drawing = document.picture(side).drawing.get();
  if (!drawing) return {};
  if (selection.port)
    return drawing->ports.contains(*selection.port) ? drawing->ports.at(*selection.port) : std::vector<int>();
  if (selection.group)
    return drawing->groups.contains(*selection.group) ? drawing->groups.at(*selection.group)
                                                      : std::vector<int>();
  if (!document.pictures().view.isOverlay)
    return drawing->boxesOf(selectedNodes(document, side, document.moment()));
  if (!selection.rewrite) return drawing->boxesOf(selection.nodes());
  std::vector<NodeId> nodes = selectedNodes(document, Side::Before, document.moment());
  std::ranges::copy(selectedNodes(document, Side::After, document.moment()), std::back_inserter(nodes));
  return drawing->boxesOf(nodes);
}

Selection carriedOver(const Selection& selection, const Model& from, const Model& to) {
  if (selection.port) {
    const ValueId old = findTensor(from, *selection.port);
    if (findTensor(to, *selection.port) || !to.has(old)) return {.port = selection.port};
    return {.port = to.value(old).name};
  }
  if (!from.has(selection.node) || !selection.others.empty() || !from.node(selection.node).firstOutput())
    return {};
  const ValueId result = from.node(selection.node).firstOutput();
  const ValueId namesake = findTensor(to, from.value(result).name);
  return {.node = namesake || to.has(result) ? to.value(namesake ? namesake : result).producer : NodeId()};
}

View viewOfSelection(const GraphDocument& document) {
  const Selection& selection = document.selection();
  const StagedModel* reduced = document.reduced();
  View view = document.view();
  std::vector<NodeId> nodes =
      selection.rewrite ? reduced->journal[*selection.rewrite].removedNodes() : selection.nodes();
  if (nodes.empty() && selection.rewrite) nodes = reduced->journal[*selection.rewrite].heirs;
  if (selection.port && document.picture(Side::Before).drawing &&
      selectedBoxes(document, Side::Before).empty()) {
    view.path.clear();
    view.focus.clear();
  }
  if (!nodes.empty()) {
    const GraphId graph = document.modelOf(nodes.front()).node(nodes.front()).graph;
    if (graph != view.graph()) view.path = pathTo(document.modelOf(nodes.front()), graph);
    const bool isInFocus = std::ranges::any_of(std::array{Side::Before, Side::After}, [&](Side side) {
      return !selectedBoxes(document, side).empty();
    });
    if (!isInFocus) view.focus.clear();
    // A weight can have readers all over the model, which are better left folded away.
    constexpr std::size_t kMostRevealed = 24;
    if (selection.rewrite)
      std::ranges::copy(reduced->provenance.originsOf(*selection.rewrite), std::back_inserter(nodes));
    nodes.resize(std::min(nodes.size(), kMostRevealed));
    if (!view.collapsed.empty()) view.revealed = std::move(nodes);
  }
  return view;
}

}  // namespace gw
