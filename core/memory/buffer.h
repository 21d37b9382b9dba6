#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace gw {

/// From the time `lower` until just before `upper`, a buffer's bytes from `low` to just before `high`.
struct Extent {
  std::int64_t lower = 0;
  std::int64_t upper = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;

  bool operator==(const Extent&) const = default;
};

/// Bytes that need a place from the time `lower` until just before `upper`.
struct Buffer {
  std::int64_t lower = 0;
  std::int64_t upper = 0;
  std::int64_t size = 0;
  std::int64_t alignment = 1;
  std::optional<std::int64_t> pinnedOffset;
  /// Times at which only some of its bytes are in use, or none. In order, apart and inside the lifetime.
  std::vector<Extent> gaps;

  /// What is in use, in order of time. None of them is empty.
  std::vector<Extent> extents() const;
  bool operator==(const Buffer&) const = default;
};

using Offsets = std::vector<std::int64_t>;

/// The bytes in use from this time until that of the next entry.
struct LiveLevel {
  std::int64_t time = 0;
  std::int64_t bytes = 0;
};

/// Ends with a level of zero.
std::vector<LiveLevel> liveBytes(const std::vector<Buffer>& buffers);
/// No packing is lower than this.
std::int64_t lowerBoundOf(const std::vector<Buffer>& buffers);
std::int64_t heightOf(const std::vector<Buffer>& buffers, const Offsets& offsets);
/// Throws on an overflow.
std::int64_t roundUp(std::int64_t bytes, std::int64_t alignment);

}  // namespace gw
