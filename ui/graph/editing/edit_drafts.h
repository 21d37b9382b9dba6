#pragma once

#include "ui/graph/document/graph_document.h"

namespace gw {

/// What the selection stands for in the edited model.
struct EditSubject {
  explicit EditSubject(const GraphDocument& document);

  /// Whether the kind of edit is offered for it.
  bool suits(std::string_view kind) const;
  /// With the fields that follow from it, if it suits.
  Edit draft(std::string_view kind) const;

  /// Null while nothing can be edited.
  const Model* model = nullptr;
  NodeId node;
  /// The node's first result, the port's tensor or the edge's.
  ValueId tensor;
  /// Of an edge.
  NodeId reader;
  bool isInput = false;
  bool isOutput = false;
};

/// For a field's list.
std::vector<std::string> suggestionsFor(const GraphDocument& document, const Edit& edit,
                                        const EditParameter& parameter);

}  // namespace gw
