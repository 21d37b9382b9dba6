#pragma once

#include "core/schedule/dl4j.h"

namespace gw {

/// A constant's number, or else the name of the kind.
std::string titleOfSchedule(const std::optional<Schedule>& schedule);

/// One entry for all places that have the same purpose and the same schedule or constant.
std::vector<NamedSchedule> entriesOf(const Dl4jNetwork& network);

/// Whether a schedule of that entry's role belongs there.
bool suits(const Dl4jSlot& slot, const NamedSchedule& entry, const Dl4jNetwork& network);
std::vector<std::string> pointersSuiting(const NamedSchedule& entry, const Dl4jNetwork& network);

/// Takes those places from the other entries. One that only stood for what the network has goes with its last
/// place, and the entry's index after that is returned.
std::size_t givePlaces(ScheduleSet& set, std::size_t entry, const std::vector<std::string>& pointers,
                       const Dl4jNetwork& network);

/// What writing a set into a network would do, in sentences.
struct Dl4jPlan {
  Dl4jPlan(const ScheduleSet& set, const Dl4jNetwork& network);

  Notes changes;
  /// On schedules that go nowhere, that become maps, or whose start the network is already past.
  Notes cautions;
  /// The entries of that last sort.
  std::vector<std::size_t> late;
};

/// Lets an entry's curve begin where the network resumes, and lengthens the run to hold it.
void startWhereItResumes(ScheduleSet& set, std::size_t entry, const Dl4jNetwork& network);

}  // namespace gw
