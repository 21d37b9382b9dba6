#pragma once

#include <span>

#include "core/base/random.h"
#include "core/tensor/tensor.h"

namespace gw {

/// The same with every library, which std::shuffle is not.
inline void shuffleSamples(Ints& samples, std::uint64_t seed) {
  Random random(seed);
  for (std::int64_t last = std::ssize(samples) - 1; last > 0; --last)
    std::swap(samples[last], samples[random.integer(0, last)]);
}

/// A seed for one epoch or step of a run, unrelated to that of any other.
inline std::uint64_t seedAt(std::int64_t seed, std::int64_t position) {
  return Random(Random(seed).bits() + static_cast<std::uint64_t>(position)).bits();
}

/// One of several nearly equal parts.
inline std::span<const std::int64_t> partOf(std::span<const std::int64_t> samples, std::int64_t index,
                                            std::int64_t parts) {
  const std::int64_t first = std::ssize(samples) * index / parts;
  return samples.subspan(first, std::ssize(samples) * (index + 1) / parts - first);
}

}  // namespace gw
