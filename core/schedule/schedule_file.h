#pragma once

#include <filesystem>
#include <functional>

#include "core/schedule/dl4j.h"

namespace gw {

struct ScheduleFile {
  enum class Format : std::uint8_t { Own, Nd4j, PyTorch, Table, Dl4j };

  Format format = Format::Own;
  /// Only Graphwright's own file states a run; for the others it is long enough to show the schedules, and
  /// has no epochs.
  ScheduleSet set;
  /// For DL4J. It also has the constants, and the schedules that cannot be read.
  Dl4jNetwork network;
  Notes notes;
};

/// Whatever the format. Only a DL4J configuration may turn out to hold no schedule.
ScheduleFile parseSchedules(std::string_view content, const std::string& name = "Schedule");
/// Errors name the file.
ScheduleFile loadSchedules(const std::filesystem::path& path);
/// Long enough to show them all, and without epochs.
TrainingRun runToShow(const std::vector<NamedSchedule>& entries);

bool isZipFile(const std::filesystem::path& path);

enum class ScheduleExport : std::uint8_t { Own, Nd4j, PyTorch, Java, Csv };

/// By its ending. Throws a usage error for an unknown one.
ScheduleExport exportFormatOf(const std::filesystem::path& path, ScheduleExport forJson);

void writeSchedule(const NamedSchedule& entry, const TrainingRun& run, ScheduleExport format,
                   const std::function<void(std::string_view)>& write, const Progress& progress = {});
void exportSchedule(const NamedSchedule& entry, const TrainingRun& run, ScheduleExport format,
                    const std::filesystem::path& path, const Progress& progress = {});

/// Sentences on what the export loses, as by turning the schedule into a map over the run; otherwise empty.
std::string noteOnExport(const NamedSchedule& entry, const TrainingRun& run, ScheduleExport format);

/// A copy of a DL4J configuration or model zip, with the set's schedules at their pointers and all else
/// unchanged.
void saveDl4jCopy(const std::filesystem::path& original, const ScheduleSet& set,
                  const std::filesystem::path& copy, const Progress& progress = {});

}  // namespace gw
