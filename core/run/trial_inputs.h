#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/bindings.h"
#include "core/run/trial_sizes.h"
#include "core/tensor/npz.h"

/// Made-up inputs that a model is likely to accept.
namespace gw {

/// Values for every input without a default. Integers that index a table stay inside it and masks are ones.
/// With an odd seed, floats are positive and the first row of a mask is padded.
NamedTensors trialInputs(const Model& model, const Bindings& sizes, std::uint64_t seed);

}  // namespace gw
