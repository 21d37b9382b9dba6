#pragma once

#include <optional>

#include "core/ops/call.h"

/// Readers of operator parameters that rules need too, so that both interpret them one way.
namespace gw {

inline constexpr Call::MovedList kSqueezeAxes{"axes", 1, 13};
inline constexpr Call::MovedList kSplitSizes{"split", 1, 13};
inline constexpr Call::MovedList kPads{"pads", 1, 11};
inline constexpr Call::MovedList kSliceStarts{"starts", 1, 10};
inline constexpr Call::MovedList kSliceEnds{"ends", 2, 10};
inline constexpr Call::MovedList kSliceAxes{"axes", 3, 10};

struct SliceRange {
  Dim start = 0;
  Dim count;
  std::int64_t step = 1;
};

/// What a Slice takes from each axis of its input.
std::vector<SliceRange> sliceRangesOf(const Call& op, const Dims& input);

/// A Pad's amounts before each axis and then after each, whichever axes the node names.
Dims padsOf(const Call& op, std::int64_t rank);

/// A reduction's axes in ascending order; nothing if they are not known.
std::optional<Ints> reducedAxes(const Call& op, std::int64_t rank);

/// A Transpose's permutation. Without the attribute it reverses the axes, which takes knowing the rank.
std::optional<Ints> permutationOf(const Node& transpose, std::optional<std::int64_t> rank);

/// A Constant's tensor, whichever attribute holds it; null for a sparse one.
StoredTensorPtr tensorOf(const Node& constant);

/// A weight, or what a Constant node holds; otherwise null.
StoredTensorPtr fixedTensorOf(const Model& model, ValueId id);

}  // namespace gw
