#pragma once

#include "core/fit/stripes.h"
#include "core/reduce/driver.h"

namespace gw {

/// Each region becomes one entry of the journal, with each tile as a group. The nodes are saved in the
/// chain's order.
Derivation writeTiles(const StepChain& chain, const std::vector<TiledRegion>& regions);

}  // namespace gw
