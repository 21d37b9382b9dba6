#pragma once

#include <functional>

#include "core/layout/layout.h"

namespace gw {

struct EdgeLabel {
  int net;
  Rect rect;
};

/// Places below a row for the labels of the nets that start in it between `left` and `right`: beside one of a
/// net's lines if no other is in the way, and otherwise over them. No two overlap, so in a crowd some are
/// left out, as are those of no width.
std::vector<EdgeLabel> placeLabels(const Layout& layout, const Row& row, double left, double right,
                                   const std::function<double(int net)>& widthOf);

}  // namespace gw
