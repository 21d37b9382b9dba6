#pragma once

#include "core/base/progress.h"
#include "core/schedule/schedule_set.h"

namespace gw {

/// One place in a DL4J network's configuration that holds a schedule.
struct Dl4jSlot {
  std::string pointer;
  std::string layer;
  /// "learning rate", "bias L2"
  std::string purpose;
  ScheduleRole role = ScheduleRole::Other;
  /// Nothing if it cannot be read, and then `problem` says why.
  std::optional<Schedule> schedule;
  std::string problem;
};

/// In the order of the text.
std::vector<Dl4jSlot> schedulesInConfiguration(std::string_view json, Notes& notes);

/// Every other byte stays, and so does a schedule that equals what is there. Entries without a pointer are
/// ignored.
std::string withSchedulesReplaced(std::string_view json, const ScheduleSet& set,
                                  const Progress& progress = {});

}  // namespace gw
