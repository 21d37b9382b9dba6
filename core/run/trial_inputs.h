#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/bindings.h"
#include "core/tensor/npz.h"

/// Made-up inputs that a model is likely to accept.
namespace gw {

/// Ways to fix every dimension that `bound` leaves free, the likeliest to run first. Each includes `bound`.
/// Throws if an input's rank is unknown.
std::vector<Bindings> sizeCandidates(const Model& model, const Bindings& bound);

/// Values for every input without a default. Integers that index a table stay inside it and masks are ones.
/// With an odd seed, floats are positive and the first row of a mask is padded.
NamedTensors trialInputs(const Model& model, const Bindings& sizes, std::uint64_t seed);

}  // namespace gw
