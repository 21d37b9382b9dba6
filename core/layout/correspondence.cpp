#include "core/layout/correspondence.h"

#include <algorithm>
#include <cmath>

namespace gw {
namespace {

// Sideways offsets are blended over about a screenful, so that the follower does not jitter.
constexpr double kBlendDistance = 400;
constexpr int kBlendedAnchors = 24;

}  // namespace

Correspondence::Correspondence(std::vector<Anchor> anchors) {
  // The longest strictly increasing subsequence; the descending tie-break lets each row count once.
  std::ranges::sort(anchors, {}, [](const Anchor& anchor) {
    return std::tuple(anchor.from.y, -anchor.to.y, anchor.from.x);
  });
  std::vector<int> tails;
  std::vector<int> previous(anchors.size(), -1);
  for (int index = 0; index < std::ssize(anchors); ++index) {
    const auto place = std::ranges::lower_bound(tails, anchors[index].to.y, {},
                                                [&](int tail) { return anchors[tail].to.y; });
    if (place != tails.begin()) previous[index] = *std::prev(place);
    if (place == tails.end()) {
      tails.push_back(index);
    } else {
      *place = index;
    }
  }
  for (int index = tails.empty() ? -1 : tails.back(); index >= 0; index = previous[index])
    anchors_.push_back(anchors[index]);
  std::ranges::reverse(anchors_);
}

Correspondence Correspondence::reversed() const {
  Correspondence other = *this;
  for (Anchor& anchor : other.anchors_) std::swap(anchor.from, anchor.to);
  return other;
}

Point Correspondence::map(Point point) const {
  if (anchors_.empty()) return point;
  const std::ptrdiff_t count = std::ssize(anchors_);
  const std::ptrdiff_t below =
      std::ranges::upper_bound(anchors_, point.y, {}, [](const Anchor& anchor) { return anchor.from.y; }) -
      anchors_.begin();
  const Anchor& upper = anchors_[std::max<std::ptrdiff_t>(below - 1, 0)];
  const Anchor& lower = anchors_[std::min(below, count - 1)];
  const double slope = &upper == &lower ? 1 : (lower.to.y - upper.to.y) / (lower.from.y - upper.from.y);

  double shift = 0;
  double weights = 0;
  for (std::ptrdiff_t index = std::max<std::ptrdiff_t>(below - kBlendedAnchors, 0);
       index < std::min(below + kBlendedAnchors, count); ++index) {
    const Anchor& anchor = anchors_[index];
    const double weight = 1 / (1 + std::pow((anchor.from.y - point.y) / kBlendDistance, 4));
    shift += weight * (anchor.to.x - anchor.from.x);
    weights += weight;
  }
  return {point.x + shift / weights, upper.to.y + (point.y - upper.from.y) * slope};
}

}  // namespace gw
