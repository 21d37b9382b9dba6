#pragma once

#include "core/base/random.h"
#include "core/memory/buffer_list.h"

namespace gw::testing {

inline BufferList listOf(std::vector<Buffer> buffers) {
  BufferList list{.buffers = std::move(buffers)};
  for (std::size_t index = 0; index < list.buffers.size(); ++index)
    list.names.push_back(std::to_string(index));
  return list;
}

/// Pieces that fill an area exactly, so that a packing of that height is known to exist.
inline std::vector<Buffer> tiling(std::uint64_t seed, int pieces, std::int64_t steps, std::int64_t height) {
  Random random(seed);
  std::vector<Buffer> buffers{{0, steps, height}};
  while (std::ssize(buffers) < pieces) {
    Buffer& cut = buffers[random.integer(0, std::ssize(buffers) - 1)];
    Buffer rest = cut;
    if (random.chance(0.5) && cut.upper - cut.lower > 1) {
      rest.lower = cut.upper = random.integer(cut.lower + 1, cut.upper - 1);
    } else if (cut.size > 1) {
      rest.size -= cut.size = random.integer(1, cut.size - 1);
    } else {
      continue;
    }
    buffers.push_back(rest);
  }
  return buffers;
}

/// Largest-first needs 7 bytes for these, where 5 are enough.
inline constexpr const char* kBeatsGreedy = "id,lower,upper,size\na,0,1,3\nb,0,2,2\nc,1,3,2\nd,2,3,3\n";

}  // namespace gw::testing
