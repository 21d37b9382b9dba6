#pragma once

#include <optional>

#include "core/kernels/window_loops.h"
#include "core/ops/windows/window.h"

/// What pools share with their gradients.
namespace gw {

/// Nothing unless the kernels for a window of 2×2 can take it.
std::optional<kernels::PairedPlanes> pairedPlanesOf(const Window& window, const Tensor& x);

/// How many elements each position averages. Padding may count, but the overhang of ceil_mode never does.
std::vector<float> divisorsOf(const Attributes& pool, Window window, Shape x, const Shape& y);

}  // namespace gw
