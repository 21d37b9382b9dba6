#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/layout/groups.h"
#include "core/layout/layout.h"

namespace gw {

struct BoxMetrics {
  static constexpr double kTitleHeight = 24;
  static constexpr double kLineHeight = 15;
  static constexpr double kLinesPadding = 3;
  static constexpr double kSidePadding = 9;
  static constexpr double kLabelGap = 10;
  /// For the sign on a box that can be opened.
  static constexpr double kSignWidth = 12;
  static constexpr double kWidestFrameTitle = 150;

  std::function<double(const std::string&)> titleWidth = [](const std::string& text) {
    return 8.0 * static_cast<double>(text.size());
  };
  std::function<double(const std::string&)> lineWidth = [](const std::string& text) {
    return 6.0 * static_cast<double>(text.size());
  };

  /// From a frame's left side, with the sign before it.
  double frameTitleWidth(const std::string& title) const {
    return std::min(std::ceil(lineWidth(title)), kWidestFrameTitle) + 2 * kSignWidth + 2;
  }
};

/// What a net carries. Between collapsed groups one net stands for all tensors that go the same way.
struct Cargo {
  ValueId value;
  int tensors = 1;
  Presence presence = Presence::Both;
  ElementType quantizedTo = ElementType::Undefined;
};

/// The picture of one graph.
struct Drawing {
  std::vector<Box> boxes;
  std::vector<Net> nets;
  /// One per net.
  std::vector<Cargo> cargo;
  Layout layout;
  /// The groups that are open, each before those inside it. If the layout has frames, these are theirs.
  std::vector<Group> open;
  SizeAliases aliases;
  std::unordered_map<NodeId, std::vector<int>> boxesShowing;
  /// Port boxes by title, and group boxes by path.
  std::unordered_map<std::string, std::vector<int>> ports;
  std::unordered_map<std::string, std::vector<int>> groups;

  /// The distinct boxes that show any of the nodes, from top to bottom.
  std::vector<int> boxesOf(const std::vector<NodeId>& nodes) const;

  /// The box that shows what a box of another drawing shows, or the start of it; -1 if there is none.
  int counterpartOf(const Box& box) const;
  /// The frame that a collapsed group of another drawing has here, or -1.
  int frameOf(const Box& group) const;
};

struct DrawOptions {
  BoxMetrics metrics;
  Collapsed collapsed;
  bool hasFrames = false;
  /// A drawing of the same model at another stage, whose order from left to right is kept where it can be.
  const Drawing* guide = nullptr;
};

Drawing draw(Outline outline, const DrawOptions& options = {}, const Progress& progress = {});

}  // namespace gw
