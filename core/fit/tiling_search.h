#pragma once

#include "core/fit/stripes.h"

namespace gw {

struct TilingLimits {
  /// Results may overlap what they are computed from, and slices and joins of rows copy nothing.
  bool sharesBytes = false;
  bool mayAlterRounding = true;
};

struct Tiling {
  std::vector<TiledRegion> regions;
  /// The most bytes in use at once, by a quick estimate.
  double peak = 0;
  double cost = 0;
  /// It is worth a try even if its estimate is too high.
  bool isAmongLowest = false;
};

/// The cheapest ways to lower and lower peaks, in the order of their cost.
std::vector<Tiling> cheapestTilings(const StepChain& chain, const TilingLimits& limits,
                                    const Progress& progress = {});

}  // namespace gw
