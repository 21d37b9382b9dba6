#pragma once

#include "core/tensor/tensor.h"

namespace gw {

/// The 8-bit and 4-bit floats, and the 4-bit and 2-bit integers. They are stored, and computed as float32.
bool isNarrow(ElementType type);
bool isPackedInteger(ElementType type);
Tensor widenedToFloat(const Tensor& narrow);
/// To the nearest value, and on a tie to the even one. Beyond the range a float takes its largest value if it
/// saturates, and otherwise infinity or NaN; an integer always saturates.
void narrowInto(const Tensor& floats, const Tensor& target, bool saturates = true);

}  // namespace gw
