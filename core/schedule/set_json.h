#pragma once

#include "core/schedule/schedule_set.h"

namespace gw {

inline constexpr std::string_view kScheduleSetFormat = "graphwright-schedules";
inline constexpr int kScheduleSetVersion = 2;

/// Graphwright's own schedule file, which loses nothing.
std::string formatScheduleSet(const ScheduleSet& set);

}  // namespace gw
