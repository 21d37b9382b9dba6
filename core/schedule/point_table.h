#pragma once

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

}  // namespace gw
