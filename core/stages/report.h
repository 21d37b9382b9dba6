#pragma once

#include <string>

#include "core/run/verification.h"
#include "core/stages/pipeline.h"

namespace gw {

/// JSON in the format that docs/formats.md describes.
std::string formatReport(const StagedModel& reduced, const Verification& verification);

/// A table with a line for each output, and the scores.
std::string formatMeasurement(const Fidelity& fidelity);

/// Sentences on a reduction whose outputs differ: how, from which tensor on, and through which rewrite.
std::string explainDifference(const StagedModel& reduction, const Verification& verification);

}  // namespace gw
