#pragma once

#include "ui/graph/document/graph_document.h"

class QWidget;

/// These return at once, and call back only if the form is confirmed.
namespace gw {

/// A field for each parameter of the edit's kind.
void askForEdit(QWidget* parent, const GraphDocument& document, const Edit& draft,
                const std::function<void(const Edit&)>& onConfirmed);

/// A field for each attribute in the operator's definition, and an edit for each that was changed.
void askForAttributes(QWidget* parent, const Model& model, NodeId id,
                      const std::function<void(const Edits&)>& onConfirmed);

}  // namespace gw
