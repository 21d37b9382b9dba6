#pragma once

#include <unordered_map>

#include "core/base/progress.h"
#include "core/graph/model.h"
#include "core/ops/parameters.h"

namespace gw {

/// Which parts of a second model play the parts of a first. Each map leads from the second's ids to the
/// first's, and is one to one. Paired nodes have one operator, but may differ in attributes and weights.
struct Pairing {
  std::unordered_map<GraphId, GraphId> graphs;
  std::unordered_map<NodeId, NodeId> nodes;
  std::unordered_map<ValueId, ValueId> values;
};

/// Starts from ports, names and equal weights, and spreads along the edges.
Pairing pairModels(const Model& first, const Model& second, const Progress& progress = {});

/// The same attributes, other than subgraphs, and the same constant inputs.
bool areAlike(const Model& first, NodeId a, const Model& second, NodeId b);

}  // namespace gw
