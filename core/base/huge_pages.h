#pragma once

#include <cstddef>
#include <cstdint>
#include <sys/mman.h>

namespace gw {

/// For a block that has not been touched yet. Faulting a data set in page by page takes longer than reading
/// it.
inline void preferHugePages(void* block, std::size_t size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (size < 16 * kHugePage) return;
  const std::size_t skipped = kHugePage - reinterpret_cast<std::uintptr_t>(block) % kHugePage;
  madvise(static_cast<char*>(block) + skipped, (size - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace gw
