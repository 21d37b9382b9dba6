#pragma once

#include <cstdint>
#include <functional>

namespace gw {

/// The cores that this process may use.
int availableThreads();

/// Splits [0, count) into at most `threads` ranges and runs `work(first, end)` on each, all at once and under
/// the caller's floating-point settings. Passes on an exception.
void parallelFor(std::int64_t count, int threads,
                 const std::function<void(std::int64_t, std::int64_t)>& work);

}  // namespace gw
