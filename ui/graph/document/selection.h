#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/layout/outline.h"

namespace gw {

enum class Side : std::uint8_t { Before, After };

struct PickedEdge {
  ValueId tensor;
  /// Empty where it leads to several nodes or to none.
  NodeId reader;
  /// Of the model that has it.
  Side side = Side::Before;

  bool operator==(const PickedEdge&) const = default;
};

/// What is picked, in whichever view: nodes, a port, an edge or a rewrite.
struct Selection {
  NodeId node;
  /// A graph input or output, by its box's title, which both sides share.
  std::optional<std::string> port;
  std::optional<std::size_t> rewrite;
  /// Picked along with `node`.
  std::vector<NodeId> others;
  /// Set if the nodes are those of one collapsed group.
  std::optional<std::string> group;
  /// Where the nodes were picked, which matters for those that both sides have.
  Side side = Side::Before;

  std::optional<PickedEdge> edge;

  static Selection of(const Box& box) {
    if (box.port) return {.port = box.title};
    if (box.node) return {.node = box.node};
    Selection selection = of(box.inside);
    selection.group = box.group;
    return selection;
  }

  static Selection of(const std::vector<NodeId>& nodes) {
    if (nodes.empty()) return {};
    return {.node = nodes.back(), .others = {nodes.begin(), nodes.end() - 1}};
  }

  std::vector<NodeId> nodes() const {
    std::vector<NodeId> all = others;
    if (node) all.push_back(node);
    return all;
  }

  bool operator==(const Selection&) const = default;
};

}  // namespace gw
