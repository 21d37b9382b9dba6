#pragma once

#include <string>
#include <vector>

#include "core/ops/fact_table.h"

namespace gw {

/// The nodes, also of subgraphs and functions, whose operator, name, tensor names or shapes contain the
/// query, in the order in which they run. Letter case does not matter, and a shape may be typed as 3x224,
/// 3,224 or [3, 224]. Without facts, only the shapes of weights are known.
std::vector<NodeId> findNodes(const Model& model, const FactTable* facts, const std::string& query);

}  // namespace gw
