#pragma once

#include "core/base/progress.h"
#include "core/schedule/schedule_set.h"

namespace gw {

/// One place in a DL4J network's configuration that holds a schedule, or a constant that one may replace.
struct Dl4jSlot {
  std::string pointer;
  std::string layer;
  /// "learning rate", "bias L2"
  std::string purpose;
  ScheduleRole role = ScheduleRole::Other;
  /// Nothing if it cannot be read, and then `problem` says why.
  std::optional<Schedule> schedule;
  std::string problem;
  /// The class of its updater, regularizer or dropout; may be empty.
  std::string holder;
  /// Its `schedule` is then a FixedSchedule that the file does not have.
  bool isConstant = false;
};

struct Dl4jNetwork {
  /// In the order of the text.
  std::vector<Dl4jSlot> places;
  /// Where training resumes.
  std::int64_t iterationCount = 0;
  std::int64_t epochCount = 0;

  std::int64_t countIn(ScheduleUnit unit) const {
    return unit == ScheduleUnit::Epoch ? epochCount : iterationCount;
  }
  /// Null if there is none.
  const Dl4jSlot* slotAt(const std::string& pointer) const;
};

Dl4jNetwork parseDl4jNetwork(std::string_view json, Notes& notes);

/// Otherwise it is written as a map that is exact over the run.
bool isInReleasedDl4j(const Schedule& schedule);

/// Every other byte stays, and so does a schedule that equals what is there. Entries without pointers are
/// ignored.
std::string withSchedulesReplaced(std::string_view json, const ScheduleSet& set,
                                  const Progress& progress = {});

}  // namespace gw
