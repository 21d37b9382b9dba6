#pragma once

#include <optional>
#include <vector>

#include "core/base/progress.h"

namespace gw {

struct Point {
  double x = 0;
  double y = 0;
};

struct Size {
  double width = 0;
  double height = 0;
};

struct Rect {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
  Point center() const { return {x + width / 2, y + height / 2}; }
};

/// One tensor: the box that produces it and the boxes that read it, once for each edge.
struct Net {
  int source = 0;
  std::vector<int> readers;
  /// Of the nets that enter one box, those with a lesser wish start out further left.
  std::optional<double> wishedX;
};

/// A run of boxes that is kept together inside a frame.
struct Cluster {
  static constexpr double kHeaderHeight = 22;

  int first;
  int end;
  /// It comes earlier in the list; -1 for none.
  int parent = -1;
  /// No link passes through that much of the header's left end.
  double titleWidth = 0;
};

struct Arrangement {
  std::vector<Cluster> clusters;
  /// Of each pair, the first moves up into the row of the second if its edges allow.
  std::vector<std::pair<int, int>> companions;
};

/// The part of a net between two neighbouring rows. It runs straight down from `from`, past its row and the
/// labels, bends across the gap, and ends at `to` on the next row's top edge. So it never meets a box.
struct Link {
  static constexpr double kArrowLength = 6;

  int net = 0;
  Point from;
  Point to;
  /// The box that it enters, or -1 if the net passes through the next row.
  int reader = -1;
  /// The link that leads here, or -1 if it starts at the net's source.
  int previous = -1;
};

/// The S-curve by which a link crosses the gap between two rows. It starts and ends straight down.
struct Bend {
  Point from;
  Point to;

  Point firstControl() const { return {from.x, (from.y + to.y) / 2}; }
  Point secondControl() const { return {to.x, (from.y + to.y) / 2}; }
  /// For `along` from 0 to 1.
  Point at(double along) const;
};

/// Rows are sorted from top to bottom, which makes them the spatial index too.
struct Row {
  static constexpr double kLabelHeight = 15;

  double top = 0;
  double bottom = 0;
  /// Below the boxes there is room for this many lines of labels.
  int labelLines = 1;
  double bendTop = 0;
  double bendBottom = 0;
  /// From left to right.
  std::vector<int> boxes;
  /// The links that leave this row are [firstLink, endLink).
  int firstLink = 0;
  int endLink = 0;
};

struct Layout {
  std::vector<Rect> boxes;
  std::vector<Link> links;
  std::vector<Row> rows;
  /// One for each cluster.
  std::vector<Rect> frames;
  Size size;

  /// The last row that starts at or above `y`, or the first row.
  int rowAt(double y) const;

  Bend bendOf(const Link& link) const;

  /// -1 if there is none.
  int boxAt(Point point) const;
};

/// Lays boxes out in layers from top to bottom. Every net's source comes before its readers in `sizes`.
Layout layOut(const std::vector<Size>& sizes, const std::vector<Net>& nets,
              const Arrangement& arrangement = {}, const Progress& progress = {});

}  // namespace gw
