#pragma once

#include "core/stages/pipeline.h"
#include "tests/support/models.h"

namespace gw::testing {

/// A small image network in one or two dimensions, with the input x and the output y: convolutions of every
/// kind, pools, pads, residuals and joins.
Model randomNetwork(std::uint64_t seed);

/// Writes samples for a model's only input, drawn evenly from -1 to 1, and gives the settings that read them.
StudySettings randomCalibration(const Model& model, const Scratch& scratch, std::int64_t samples = 40);

StagedModelPtr stagedWith(const Model& model, const Recipe& recipe);

/// With every layer converted.
Model inInt8(const Model& model, bool hasIntegerPorts = false);

}  // namespace gw::testing
