#pragma once

#include <cstdint>

#include "core/graph/model.h"

namespace gw::testing {

/// A valid graph of the patterns that rules look for. Its one input is float32 n×4×6 with `n` dynamic.
Model randomGraph(std::uint64_t seed, int steps, int opset = 18);

Tensor randomFloats(std::uint64_t seed, const Shape& shape);

}  // namespace gw::testing
