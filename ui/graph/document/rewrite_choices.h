#pragma once

#include <vector>

#include "ui/graph/document/graph_document.h"

/// Vetoes and pins. Each change is one step of the document's history, and reduces again.
namespace gw {

/// The selected rewrite, or the one that removed or added the selected node.
std::optional<std::size_t> rewriteInQuestion(const GraphDocument& document);

bool canVeto(const GraphDocument& document);

/// Selects what the rewrite acted on, so that the inspector shows why that now stays.
void vetoRewrite(GraphDocument& document, std::size_t rewrite);
void liftVeto(GraphDocument& document, const Veto& veto);

bool arePinned(const GraphDocument& document, const std::vector<NodeId>& nodes);

/// Unpins them if all are pinned, and otherwise pins them.
void togglePins(GraphDocument& document, const std::vector<NodeId>& nodes);

}  // namespace gw
