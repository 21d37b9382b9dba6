#pragma once

#include <vector>

#include "core/ops/gradients/tape.h"

namespace gw {

/// Appends the nodes that carry `resultGradient`, the gradient of `result`, back to each of `sources`. A
/// source that `result` does not depend on gets an empty id. Throws an Unsupported error that names every
/// operator on the way that has no gradient.
std::vector<ValueId> differentiate(Tape& tape, ValueId result, ValueId resultGradient,
                                   const std::vector<ValueId>& sources);

}  // namespace gw
