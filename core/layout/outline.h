#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/graph/model.h"
#include "core/layout/size_aliases.h"
#include "core/ops/operator_class.h"

namespace gw {

/// A line of text under a box's title: a constant input, or the type of a graph input.
struct BoxLine {
  std::string label;
  std::string text;
  /// The Constant node that this line stands for, if it is one.
  NodeId constant;
};

/// A node, a port or a collapsed group; exactly one of `node`, `port` and `group` is set.
struct Box {
  NodeId node;
  /// An input or output of the graph, or a value that comes from outside what is drawn.
  ValueId port;
  std::string group;
  const OperatorClass* operatorClass = nullptr;
  std::string title;
  std::vector<BoxLine> lines;
  /// The other nodes that it stands for: Constants, the nodes of subgraphs, a group's members.
  std::vector<NodeId> inside;
  std::string scope;
  /// The node has a subgraph or calls a function.
  bool hasBody = false;
  /// In an overlay, the removed node whose place it takes.
  NodeId replaces;
};

/// In an overlay, which of the two models has an edge.
enum class Presence : std::uint8_t { Both, Before, After };

struct Edge {
  int from;
  int to;
  ValueId value;
  Presence presence = Presence::Both;
  /// Set if it stands for a QuantizeLinear and its DequantizeLinear.
  ElementType quantizedTo = ElementType::Undefined;
};

/// What there is to draw, not yet placed. Every edge leads from an earlier box to a later one.
struct Outline {
  std::vector<Box> boxes;
  std::vector<Edge> edges;
  SizeAliases aliases;
};

struct OutlineOptions {
  GraphId graph = Model::kMainGraph;
  /// A node that it has too takes its scope from there, since other tools drop names and metadata.
  const Model* original = nullptr;
  /// Pairs that quantize a tensor and restore it become marks on edges, and quantized weights lines.
  bool foldsQuantization = false;
};

/// Weights, also those that are inputs, and Constant nodes become lines in the boxes that read them.
Outline outlineOf(const Model& model, const OutlineOptions& options = {});

/// Both in one, sharing the boxes of nodes and ports that both have.
Outline overlayOf(const Outline& before, const Outline& after);

/// The boxes within a few edges of those that show the nodes.
Outline neighbourhoodOf(const Outline& outline, const std::vector<NodeId>& nodes);

/// The graphs that a node runs: its subgraphs, or the body of its function.
std::vector<GraphId> bodiesOf(const Model& model, const Node& node);

/// For each box, whether it stands for any of the nodes.
std::vector<bool> boxesShowing(const Outline& outline, const std::vector<NodeId>& nodes);

}  // namespace gw
