#include "ui/graph/document/graph_document.h"

// What the one selection stands for on either side.
namespace gw {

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
