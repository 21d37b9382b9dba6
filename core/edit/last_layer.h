#pragma once

#include "core/base/random.h"
#include "core/tensor/tensor.h"

namespace gw {

/// Random float32 weights that keep the variance of a dense layer's inputs. Throws a usage error if they are
/// too many.
Tensor freshWeights(std::int64_t outputs, std::int64_t inputs, Random& random);

}  // namespace gw
