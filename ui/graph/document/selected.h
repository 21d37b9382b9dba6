#pragma once

#include "ui/graph/document/graph_document.h"

/// What the one selection stands for on either side.
namespace gw {

/// The original's nodes that the selected nodes are or came from.
std::vector<NodeId> selectedOriginals(const GraphDocument& document);
/// The nodes of `finalModel` that stand for it.
std::vector<NodeId> selectedInFinal(const GraphDocument& document, Side side);
std::vector<int> selectedBoxes(const GraphDocument& document, Side side);
/// The document's view, with the groups and the subgraph opened that the selection is in.
View viewOfSelection(const GraphDocument& document);

/// What stands for it after an edit: a node is found again by its result, and a port by its tensor.
Selection carriedOver(const Selection& selection, const Model& from, const Model& to);

}  // namespace gw
