#pragma once

#include "ui/graph/document/graph_document.h"

/// Changes to the list of edits. Each is one step of the document's history.
namespace gw {

/// Without a description, the step is called as the first edit's kind is.
void addEdits(GraphDocument& document, const Edits& edits, const QString& description = {});
void replaceEdit(GraphDocument& document, std::size_t index, Edit edit);
void removeEdit(GraphDocument& document, std::size_t index);

/// With the opened model and no second file, the panes show what the edits changed.
void compareStage(GraphDocument& document, StageId stage);

}  // namespace gw
