#pragma once

#include <string>

#include "core/run/verification.h"
#include "core/stages/pipeline.h"

namespace gw {

/// JSON in the format that docs/formats.md describes.
std::string formatReport(const StagedModel& reduced, const Verification& verification);

/// Sentences on a reduction whose outputs differ: how, from which tensor on, and through which rewrite.
std::string explainDifference(const Derivation& reduction, const Verification& verification);

}  // namespace gw
