#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/graph/model.h"
#include "core/layout/layout.h"
#include "core/ops/operator_class.h"

namespace gw {

/// A line of text under a box's title: a constant input, or the type of a graph input.
struct BoxLine {
  std::string label;
  std::string text;
  /// The Constant node that this line stands for, if it is one.
  NodeId constant;
};

struct Box {
  /// Empty for the graph's inputs and outputs, which have `port` instead.
  NodeId node;
  ValueId port;
  const OperatorClass* operatorClass = nullptr;
  std::string title;
  std::vector<BoxLine> lines;
};

struct BoxMetrics {
  static constexpr double kTitleHeight = 24;
  static constexpr double kLineHeight = 15;
  static constexpr double kLinesPadding = 3;
  static constexpr double kSidePadding = 9;
  static constexpr double kLabelGap = 10;

  std::function<double(const std::string&)> titleWidth = [](const std::string& text) {
    return 8.0 * static_cast<double>(text.size());
  };
  std::function<double(const std::string&)> lineWidth = [](const std::string& text) {
    return 6.0 * static_cast<double>(text.size());
  };
};

/// The picture of one graph. Weights and Constant nodes are drawn inside the boxes that read them.
struct Drawing {
  std::vector<Box> boxes;
  std::vector<Net> nets;
  /// The value that each net carries.
  std::vector<ValueId> netValues;
  Layout layout;
  /// For a Constant, the boxes that read it. For a node in a subgraph, the box of the node that holds it.
  std::unordered_map<NodeId, std::vector<int>> boxesShowing;

  /// The distinct boxes that show any of the nodes, from top to bottom.
  std::vector<int> boxesOf(const std::vector<NodeId>& nodes) const;
};

Drawing drawGraph(const Model& model, const BoxMetrics& metrics = {}, const Progress& progress = {});

}  // namespace gw
