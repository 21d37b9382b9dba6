#pragma once

#include "core/base/json.h"
#include "core/schedule/schedule_set.h"

/// What the readers and writers of schedules in JSON share.
namespace gw {

inline constexpr std::int64_t kMostSchedules = 10'000;

struct JsonDocument {
  /// An object that may be a schedule, and the bytes that it takes in the text.
  struct Candidate {
    Json::json_pointer pointer;
    std::size_t begin;
    std::size_t end;
  };

  explicit JsonDocument(std::string_view text);

  Json root;
  /// In the order of the text.
  std::vector<Candidate> candidates;
  /// Where one could be put: ND4J's updaters, and the nulls in the place of a schedule.
  std::vector<Candidate> updaters;
  std::vector<Candidate> vacancies;
};

/// A number, a choice's name or a flag, as the parameter has it.
double argumentOf(const Parameter& parameter, const Json& value);
Json jsonOf(const Parameter& parameter, double number);

Schedule readNd4jSchedule(const Json& object, Notes& notes);
/// From {"0": 0.1, "800": 0.01}.
std::vector<SchedulePoint> readPointMap(const Json& values);
Schedule readPyTorchSchedule(const Json& object, Notes& notes);
ScheduleSet readScheduleSet(const Json& root);

}  // namespace gw
