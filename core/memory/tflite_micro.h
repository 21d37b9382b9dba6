#pragma once

#include <set>

#include "core/memory/buffer_list.h"
#include "core/tflite/tflite_file.h"

namespace gw {

/// The arena of TensorFlow Lite for Microcontrollers, with its reference kernels.
struct TfliteMicroArena {
  static constexpr std::int64_t kAlignment = 16;

  explicit TfliteMicroArena(const TfliteFile& file);

  /// Each is pinned where that runtime puts it. A step is one of the file's operators.
  BufferList tensors;
  /// What it keeps in the same arena besides. An estimate, for pointers of 32 bits.
  std::int64_t bookkeepingBytes = 0;
  /// The operators whose kernels may ask for scratch that is not counted.
  std::set<std::string> uncounted;
};

}  // namespace gw
