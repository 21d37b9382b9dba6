#pragma once

#include "core/base/progress.h"
#include "core/memory/buffer.h"

namespace gw {

struct SearchResult {
  std::optional<Offsets> offsets;
  /// Without offsets and without this proof, nothing is known.
  bool isImpossible = false;
};

/// Looks for a packing within the capacity by the method of M. D. Moffitt, "MiniMalloc", ASPLOS 2023.
/// `effort` counts visits to buffers and sections, not time, so that every run gives the same result.
SearchResult searchPacking(const std::vector<Buffer>& buffers, std::int64_t capacity, std::int64_t effort,
                           const Progress& progress = {});

}  // namespace gw
