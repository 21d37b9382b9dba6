#pragma once

#include <nlohmann/json.hpp>

#include "core/schedule/schedule_set.h"

/// What the JSON readers and writers of this folder share.
namespace gw {

using Json = nlohmann::json;

struct JsonDocument {
  /// An object that may be a schedule, and the bytes that it takes in the text.
  struct Candidate {
    Json::json_pointer pointer;
    std::size_t begin;
    std::size_t end;
  };

  /// Comments are allowed. Throws if a key is given twice.
  explicit JsonDocument(std::string_view text);

  Json root;
  /// In the order of the text.
  std::vector<Candidate> candidates;
};

/// In any letter case. Null if it is absent or null, or if `object` is none.
const Json* propertyOf(const Json& object, std::string_view name);
/// Empty unless it is a string.
std::string textOf(const Json* value);
/// Also reads "NaN" and numbers in quotes. Errors say `what` it is.
double numberOf(const Json& value, std::string_view what);
/// A number, a choice's name or a flag, as the parameter has it.
double argumentOf(const Parameter& parameter, const Json& value);
Json jsonOf(double number);
Json jsonOf(const Parameter& parameter, double number);

Schedule readNd4jSchedule(const Json& object, Notes& notes);
/// From {"0": 0.1, "800": 0.01}.
std::vector<SchedulePoint> readPointMap(const Json& values);
Schedule readPyTorchSchedule(const Json& object);
ScheduleSet readScheduleSet(const Json& root);

}  // namespace gw
