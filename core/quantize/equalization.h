#pragma once

#include "core/quantize/calibration.h"
#include "core/reduce/rewriter.h"

namespace gw {

/// Where a tensor's channels are so uneven that one scale serves most of them badly, and the weights on both
/// sides can take the difference without changing what the model computes.
std::vector<Equalization> equalizationsFor(const Model& model, const FactTable& facts,
                                           const Calibration& calibration);

/// The node whose weights make the tensor's channels; empty if they cannot be scaled one by one.
NodeId sourceOfChannels(const Model& model, const FactTable& facts, ValueId tensor);

/// False, with nothing changed, if it does not suit the tensor.
bool equalize(Rewriter& graph, ValueId tensor, const Equalization& equalization);

}  // namespace gw
