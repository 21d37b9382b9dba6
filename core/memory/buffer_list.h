#pragma once

#include <filesystem>

#include "core/memory/plan.h"

/// Lists of buffers in MiniMalloc's CSV format.
namespace gw {

struct BufferList {
  static constexpr std::int64_t kMostBuffers = 1'000'000;

  std::vector<std::string> names;
  std::vector<Buffer> buffers;
  /// Offsets to try first; empty unless every buffer has one.
  Offsets hints;

  bool hasPinnedOffsets() const;
  BufferList withoutPinnedOffsets() const;
};

/// Errors name the row and the column.
BufferList parseBufferList(std::string_view csv);
BufferList loadBufferList(const std::filesystem::path& path);
/// Whether the name ends in .csv, .tsv or .txt.
bool isTableFile(const std::filesystem::path& path);
/// False for a file that cannot be read, and for a table without the columns of a buffer list.
bool holdsBufferList(const std::filesystem::path& path);

/// Of the options, the placement, alignment, capacity and effort count. It stops once the capacity is met.
/// Throws if pinned buffers overlap.
Plan planBuffers(const BufferList& list, const PlanOptions& options, const Progress& progress = {},
                 const InterimPlans& onInterim = {});

/// One row for each buffer, with its offset. Tensors that share one go by the first's name.
std::string formatBufferList(const Plan& plan);

}  // namespace gw
