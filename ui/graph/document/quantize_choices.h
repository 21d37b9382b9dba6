#pragma once

#include "ui/graph/document/graph_document.h"

namespace gw {

/// Each change is one step of the document's history.
void changeQuantizing(GraphDocument& document, const QString& description,
                      const std::function<void(QuantizeOptions&)>& change);

/// Switches the stage on, and colours by sensitivity.
void startQuantizing(GraphDocument& document);

/// The layer of the Before side that a node of either side is part of. Empty unless the Quantized stage is
/// shown and converted it or kept it in float.
NodeId layerBehind(const GraphDocument& document, NodeId node);

/// Those that the selection stands for.
std::vector<NodeId> selectedLayers(const GraphDocument& document);

bool isInFloat(const GraphDocument& document, NodeId layer);

/// Converts them if all are in float, and otherwise keeps them in float.
void toggleFloat(GraphDocument& document, const std::vector<NodeId>& layers);

/// What the most sensitive of the layers behind those nodes costs; nothing if none was measured.
std::optional<double> noiseOf(const GraphDocument& document, const std::vector<NodeId>& nodes);

}  // namespace gw
