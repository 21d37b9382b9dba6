#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/schedule/map_schedule.h"

namespace gw {

inline constexpr std::size_t kMaxScheduleFileBytes = std::size_t{64} << 20U;

MapSchedule parseNd4jSchedule(std::string_view json);

/// As ND4J writes it, but with the positions in order.
std::string formatNd4jSchedule(const MapSchedule& schedule);

/// Errors name the file.
MapSchedule loadSchedule(const std::filesystem::path& path);
void saveSchedule(const MapSchedule& schedule, const std::filesystem::path& path);

}  // namespace gw
