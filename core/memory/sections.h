#pragma once

#include "core/memory/buffer.h"

namespace gw {

/// Who meets whom. A section is a largest set of buffers that are in use together; they are in order of time.
struct Sections {
  /// A buffer's bytes up to `height` are taken in the sections from `first` to just before `end`.
  struct Run {
    int first;
    int end;
    std::int64_t height;
  };

  /// While `buffer` is in use, the one that lists it reaches up to `height`.
  struct Neighbour {
    int buffer;
    std::int64_t height;
  };

  /// Nothing if the tables would have more than `mostEntries`.
  static std::optional<Sections> of(const std::vector<Buffer>& buffers, std::int64_t mostEntries);

  /// By buffer. One that is never in use has no runs.
  std::vector<std::vector<Run>> runs;
  std::vector<std::vector<Neighbour>> neighbours;
  /// By section.
  std::vector<std::vector<int>> members;
};

}  // namespace gw
