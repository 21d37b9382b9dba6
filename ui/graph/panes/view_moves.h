#pragma once

#include <string>

#include "ui/graph/document/graph_document.h"

/// The ways to change what part of the model is drawn.
namespace gw {

void setGroupOpen(GraphDocument& document, const std::string& path, bool isOpen);
void setCollapsed(GraphDocument& document, Collapsed collapsed);

void stepInto(GraphDocument& document, GraphId graph);
/// Leaves that many subgraphs on the path, and any focus.
void stepOutTo(GraphDocument& document, std::size_t depth);

/// Expands the selected group, or steps into the selected node's first body.
bool canOpenSelection(const GraphDocument& document);
void openSelection(GraphDocument& document);

/// Collapses the innermost open group around the selection on that side. If there is none, it leaves the
/// focus or the subgraph.
void closeAroundSelection(GraphDocument& document, Side side);

void toggleFocus(GraphDocument& document);

}  // namespace gw
