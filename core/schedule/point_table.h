#pragma once

#include <filesystem>

#include "core/schedule/schedule_set.h"

namespace gw {

struct PointTable {
  std::vector<SchedulePoint> points;
  /// Nothing unless the header says it.
  std::optional<ScheduleUnit> unit;
};

/// Positions and values from CSV or TSV, or one column of values for the positions from 0 on. Errors name the
/// row.
PointTable parsePointTable(std::string_view text, Notes& notes);

/// Whether the first rows of a file read that way.
bool startsAsPointTable(const std::filesystem::path& path);

enum class Logged : std::uint8_t { Rate, Loss };

/// That column of a training log, by ascending position. Rows without it are passed over, and of two at one
/// position the later counts.
PointTable parseLog(std::string_view text, Logged what);
/// Errors name the file.
PointTable loadLog(const std::filesystem::path& path, Logged what);

}  // namespace gw
