#pragma once

#include "core/base/progress.h"
#include "core/reduce/driver.h"

namespace gw {

/// Presents any second model as if it were a reduction of the first, so that both are viewed alike. The
/// result's model is the second one, renumbered so that what both have keeps the first's ids. The journal has
/// one entry, "Removed", "Added" or "Replaced", for each small, connected difference. It cannot be replayed.
Derivation differenceBetween(const Model& first, const Model& second, const Progress& progress = {});

}  // namespace gw
