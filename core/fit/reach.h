#pragma once

#include "core/ops/layer_steps.h"
#include "core/ops/windows/window.h"

namespace gw {

/// From `first` to just before `end`, along one axis.
struct Span {
  std::int64_t first = 0;
  std::int64_t end = 0;

  std::int64_t length() const { return end - first; }
  bool operator==(const Span&) const = default;
};

/// Which part of an operand a part of a step's result is computed from.
struct Reach {
  /// Of the operand. Nothing if all of it is needed.
  std::optional<std::int64_t> axis;
  std::int64_t size = 0;
  std::int64_t stride = 1;
  std::int64_t window = 1;
  std::int64_t padBefore = 0;

  /// With the padding, so it may pass the operand's ends.
  Span paddedFor(Span result) const {
    return {result.first * stride - padBefore, (result.end - 1) * stride - padBefore + window};
  }
  Span neededFor(Span result) const {
    return {std::max<std::int64_t>(paddedFor(result).first, 0), std::min(paddedFor(result).end, size)};
  }
};

/// In the place of an axis of the result: what a product sums over. Its parts are then added, not joined.
inline constexpr std::int64_t kSummedAxis = -1;

/// One for each operand. Nothing unless the step can be computed in parts along that axis for every input.
std::optional<std::vector<Reach>> reachesOf(const Model& model, const FactTable& facts, const LayerStep& step,
                                            std::int64_t axis);

/// That of a Conv or a pool whose spatial sizes are fixed.
std::optional<Window> fixedWindowOf(const Model& model, const FactTable& facts, const Node& node);

}  // namespace gw
