#include "core/schedule/nd4j_json.h"

#include <cmath>
#include <limits>
#include <set>

#include <nlohmann/json.hpp>

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/mapped_file.h"
#include "core/base/text.h"

namespace gw {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kClassName = "org.nd4j.linalg.schedule.MapSchedule";
constexpr int kMaxDepth = 100;

Json parseJson(std::string_view text) {
  // The library would let the later of two equal keys win without a word.
  std::vector<std::set<std::string>> keys;
  const auto check = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth > kMaxDepth) fail("nests more than {} levels deep", kMaxDepth);
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(parsed.get<std::string>()).second) {
      fail("gives {} twice", parsed.dump());
    }
    return true;
  };
  try {
    return Json::parse(text, check, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail("is not valid JSON: {}", message.substr(message.find("] ") + 2));
  }
}

const Json* propertyOf(const Json& object, std::string_view name) {
  const Json* found = nullptr;
  for (auto entry = object.begin(); entry != object.end(); ++entry) {
    if (lowerCase(trimmed(entry.key())) != lowerCase(name)) continue;
    if (found) fail("gives \"{}\" twice", name);
    found = &*entry;
  }
  return found;
}

std::string textOf(const Json* value) {
  return value && value->is_string() ? std::string(trimmed(value->get_ref<const std::string&>())) : "";
}

ScheduleUnit unitOf(const Json& schedule) {
  const std::string unit = lowerCase(textOf(propertyOf(schedule, "scheduleType")));
  if (unit != "iteration" && unit != "epoch") fail(R"("scheduleType" must be "ITERATION" or "EPOCH")");
  return unit == "epoch" ? ScheduleUnit::Epoch : ScheduleUnit::Iteration;
}

SchedulePoint pointOf(const std::string& key, const Json& value) {
  using Limits = std::numeric_limits<std::int32_t>;
  // Not "1.000", which some would read as a thousand.
  const std::optional<std::int64_t> position = parseInteger(key);
  if (!position) fail("the position \"{}\" is not a plain whole number", key);
  if (*position < Limits::min() || *position > Limits::max())
    fail("the position {} is beyond ND4J's limit of {}", key, Limits::max());
  const std::optional<double> number = value.is_number() ? value.get<double>() : parseNumber(textOf(&value));
  if (!number) fail("the value at position {} is {}, not a number", key, value.dump());
  return {static_cast<std::int32_t>(*position), *number};
}

std::string formatValue(double value) {
  if (std::isnan(value)) return "\"NaN\"";
  if (std::isinf(value)) return value > 0 ? "\"Infinity\"" : "\"-Infinity\"";
  return Json(value).dump();
}

}  // namespace

MapSchedule parseNd4jSchedule(std::string_view json) {
  if (json.size() > kMaxScheduleFileBytes)
    fail("is larger than {}, the limit for a schedule", formatBytes(kMaxScheduleFileBytes));
  if (trimmed(json).empty()) fail("is empty");
  const Json schedule = parseJson(json);
  const std::string className = schedule.is_object() ? textOf(propertyOf(schedule, "@class")) : "";
  if (className.empty()) fail("is not an ND4J schedule: it has no \"@class\" at the top");
  if (lowerCase(className) != lowerCase(kClassName))
    fail("holds a {}; only {} can be opened", className, kClassName);
  const Json* values = propertyOf(schedule, "values");
  if (!values || !values->is_object()) fail("\"values\" must map positions to values");
  std::vector<SchedulePoint> points;
  for (auto entry = values->begin(); entry != values->end(); ++entry)
    points.push_back(pointOf(entry.key(), *entry));
  return {unitOf(schedule), std::move(points)};
}

std::string formatNd4jSchedule(const MapSchedule& schedule) {
  const std::string values = join(schedule.points(), ",\n", [](const SchedulePoint& point) {
    return fmt::format("    \"{}\" : {}", point.position, formatValue(point.value));
  });
  return fmt::format(
      "{{\n  \"@class\" : \"{}\",\n  \"scheduleType\" : \"{}\",\n  \"values\" : {{\n{}\n  }}\n}}\n",
      kClassName, schedule.unit() == ScheduleUnit::Epoch ? "EPOCH" : "ITERATION", values);
}

MapSchedule loadSchedule(const std::filesystem::path& path) {
  return explainFailure([&] { return path.string(); },
                        [&] { return parseNd4jSchedule(MappedFile(path).bytes()); });
}

void saveSchedule(const MapSchedule& schedule, const std::filesystem::path& path) {
  writeFileAtomically(path, formatNd4jSchedule(schedule));
}

}  // namespace gw
