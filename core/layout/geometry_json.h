#pragma once

#include <string>

#include "core/layout/drawing.h"

namespace gw {

/// The boxes and the route of every edge, in the format that docs/formats.md describes. `original` has the
/// nodes whose index in the file is given.
std::string formatGeometry(const Drawing& drawing, const Model& original);

}  // namespace gw
