#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/graph/model.h"

namespace gw {

/// A graph's present nodes with producers first, otherwise in their stored order. Throws on a cycle.
std::vector<NodeId> sortedNodes(const Model& model, GraphId graph = Model::kMainGraph);

/// The same, with the nodes of each subgraph just before the node that holds them.
std::vector<NodeId> sortedNodesWithSubgraphs(const Model& model, GraphId graph = Model::kMainGraph);

/// Those of `sortedNodes` that the graph's outputs depend on.
std::vector<NodeId> neededNodes(const Model& model, GraphId graph = Model::kMainGraph);
/// Visits the present nodes of a graph and of the graphs nested in it, in no particular order.
void forEachNode(const Model& model, GraphId graph, const std::function<void(NodeId)>& visit);

/// The graph and every graph nested in its present nodes.
std::vector<GraphId> graphsWithin(const Model& model, GraphId graph = Model::kMainGraph);

/// The values that a node's subgraphs read from outside, each once.
std::vector<ValueId> capturedValues(const Model& model, const Node& node);

/// Present inputs, then captured values: everything that must exist before the node runs.
std::vector<ValueId> dependencies(const Model& model, const Node& node);

}  // namespace gw
