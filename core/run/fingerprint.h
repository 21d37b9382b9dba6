#pragma once

#include <map>

#include "core/graph/model.h"

namespace gw {

/// For subgraphs that never ran, each given with its node: a number that is the same in two models only if
/// the subgraph, its condition and whatever is computed for those alone are the same. Names matter only where
/// they lead to tensors that something else reads too, since the outputs vouch for those.
std::map<GraphId, std::size_t> fingerprintsOf(const Model& model, const std::map<GraphId, NodeId>& subgraphs);

}  // namespace gw
