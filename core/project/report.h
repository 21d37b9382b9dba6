#pragma once

#include <string>

#include "core/project/pipeline.h"

namespace gw {

/// JSON in the format that docs/formats.md describes.
std::string formatReport(const ReducedModel& reduced);

}  // namespace gw
