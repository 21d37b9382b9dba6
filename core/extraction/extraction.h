#pragma once

#include <vector>

#include "core/graph/model.h"

namespace gw {

/// A runnable model, ready to be saved, of some nodes of the main graph and of those that lie between them.
/// Weights, constants and computed sizes come along; other tensors become inputs. Results that the rest of
/// the model reads, or that nothing reads, become outputs. Throws if the type of such a tensor is unknown.
Model extractSubgraph(const Model& model, const std::vector<NodeId>& nodes);

}  // namespace gw
