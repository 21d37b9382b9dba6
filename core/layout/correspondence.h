#pragma once

#include <vector>

#include "core/layout/layout.h"

namespace gw {

/// Maps a place in one drawing to the place in another that shows the same part of the model.
class Correspondence {
 public:
  struct Anchor {
    Point from;
    Point to;
  };

  Correspondence() = default;

  /// Anchors are the centres of boxes that both drawings show. Those out of step with the rest are ignored,
  /// so that moving down in one drawing never moves up in the other.
  explicit Correspondence(std::vector<Anchor> anchors);

  Correspondence reversed() const;
  Point map(Point point) const;

 private:
  /// Strictly descending the page on both sides.
  std::vector<Anchor> anchors_;
};

}  // namespace gw
