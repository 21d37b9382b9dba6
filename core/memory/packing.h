#pragma once

#include "core/base/progress.h"
#include "core/memory/buffer.h"

namespace gw {

enum class Placement : std::uint8_t {
  Append,  ///< Each buffer after the last, so that nothing is reused.
  Greedy,  ///< The largest first, each in the lowest gap that fits.
  Search,  ///< Several greedy orders, then the exact search.
};

struct PackOptions {
  Placement placement = Placement::Search;
  /// The search tries much harder to get within it.
  std::optional<std::int64_t> capacity;
  /// Otherwise it goes on towards the lower bound.
  bool stopsAtCapacity = false;
  /// Multiplies the search's budget.
  std::int64_t effort = 1;
};

struct Packing {
  Offsets offsets;
  std::int64_t height = 0;
  /// The peak of live bytes, or the end of a pinned buffer.
  std::int64_t lowerBound = 0;
  /// The lower bound, raised by what the search proved impossible.
  std::int64_t leastPossible = 0;
};

/// So that sums of sizes cannot overflow.
inline constexpr std::int64_t kMostTotalBytes = std::int64_t{1} << 60U;

/// The result may lie above the capacity. Pinned buffers stay where they are, even if they overlap.
/// `onInterim` gets the best so far before each search that may be long.
Packing pack(const std::vector<Buffer>& buffers, const PackOptions& options = {},
             const Progress& progress = {}, const std::function<void(const Packing&)>& onInterim = {});

}  // namespace gw
