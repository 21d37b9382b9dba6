#pragma once

#include <optional>

#include "core/graph/node.h"

/// Readers of operator parameters that rules need too, so that both interpret them one way.
namespace gw {

/// A Transpose's permutation. Without the attribute it reverses the axes, which takes knowing the rank.
std::optional<Ints> permutationOf(const Node& transpose, std::optional<std::int64_t> rank);

/// A Constant's tensor, whichever attribute holds it; null for a sparse one.
StoredTensorPtr tensorOf(const Node& constant);

}  // namespace gw
