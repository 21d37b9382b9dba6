#include "core/schedule/nd4j_json.h"

#include <cmath>
#include <map>

#include "core/base/text.h"
#include "core/schedule/editing.h"
#include "core/schedule/json_document.h"

namespace gw {
namespace {

constexpr std::string_view kPackage = "org.nd4j.linalg.schedule.";

bool isMap(const ScheduleKind& kind) {
  return kind.points == ScheduleKind::Points::Steps;
}

ScheduleUnit unitOf(const Json& object, const ScheduleKind& kind, Notes& notes) {
  if (!takesScheduleType(kind)) return ScheduleUnit::Iteration;
  const Json* given = propertyOf(object, "scheduleType");
  if (!given && !isMap(kind)) {
    const bool isCycle = kind.name == "CycleSchedule";
    notes.push_back(fmt::format("The {} has no scheduleType, so ND4J counts {}.", kind.name,
                                isCycle ? "iterations" : "epochs"));
    return isCycle ? ScheduleUnit::Iteration : ScheduleUnit::Epoch;
  }
  const std::string unit = lowerCase(textOf(given));
  if (unit != "iteration" && unit != "epoch") fail(R"("scheduleType" must be "ITERATION" or "EPOCH")");
  return unit == "epoch" ? ScheduleUnit::Epoch : ScheduleUnit::Iteration;
}

/// ND4J writes these two although they follow from the rest. They are kept only where they say something
/// else.
Schedule withoutDerivedNumbers(Schedule cycle) {
  const double climb = std::trunc((cycle.number("cycleLength") - cycle.number("annealingLength")) / 2);
  const double increment = (cycle.number("maxLearningRate") - cycle.number("initialLearningRate")) / climb;
  for (const auto& [name, derived] : {std::pair("stepSize", climb), {"increment", increment}}) {
    if (cycle.number(name) == derived) cycle = cycle.withNumber(*cycle.kind().indexOf(name), kUnset);
  }
  return cycle;
}

}  // namespace

bool takesScheduleType(const ScheduleKind& kind) {
  return kind.name != "FixedSchedule" && kind.name != "CosineWarmupSchedule" && kind.name != "RampSchedule";
}

bool hasNd4jJson(const Schedule& schedule) {
  const ScheduleKind& kind = schedule.kind();
  if (kind.name == "CosineWarmupSchedule") return schedule.unit() == ScheduleUnit::Iteration;
  return isMap(kind) || (kind.family == ScheduleKind::Family::Nd4j && schedule.parts().empty());
}

std::vector<SchedulePoint> readPointMap(const Json& values) {
  if (!values.is_object()) fail("\"values\" must map positions to values");
  std::vector<SchedulePoint> points;
  for (auto entry = values.begin(); entry != values.end(); ++entry) {
    // Not "1.000", which some would read as a thousand.
    const std::optional<std::int64_t> position = parseInteger(entry.key());
    if (!position) fail("the position \"{}\" is not a plain whole number", entry.key());
    points.push_back({toPosition(static_cast<double>(*position)),
                      numberOf(*entry, "the value at position " + entry.key())});
  }
  return points;
}

Schedule readNd4jSchedule(const Json& object, Notes& notes) {
  const std::string className = textOf(propertyOf(object, "@class"));
  const ScheduleKind* kind =
      lowerCase(className).starts_with(kPackage) ? findKind(className.substr(kPackage.size())) : nullptr;
  if (!kind || (kind->family != ScheduleKind::Family::Nd4j && !isMap(*kind)))
    fail("the schedule class {} is not known", className);
  if (kind->parts != ScheduleKind::Parts::None)
    fail("ND4J saves a RampSchedule without its settings, so they cannot be read back");
  const ScheduleUnit unit = unitOf(object, *kind, notes);
  if (isMap(*kind)) {
    const Json* values = propertyOf(object, "values");
    if (!values) fail("\"values\" must map positions to values");
    return Schedule::map(unit, readPointMap(*values));
  }
  std::vector<double> numbers;
  for (const Parameter& parameter : kind->parameters) {
    const Json* given = propertyOf(object, parameter.name);
    if (!given && !parameter.isOptional())
      notes.push_back(fmt::format("The {} has no {}, which ND4J takes as 0.", kind->name, parameter.name));
    numbers.push_back(given ? argumentOf(parameter, *given) : parameter.fallback.value_or(0));
  }
  const Schedule schedule = Schedule(*kind, std::move(numbers)).withUnit(unit);
  return kind->name == "CycleSchedule" ? withoutDerivedNumbers(schedule) : schedule;
}

std::string formatNd4jSchedule(const Schedule& schedule, const TrainingRun& run, const Progress& progress) {
  if (!hasNd4jJson(schedule)) return formatNd4jSchedule(toMapSchedule(schedule, run, 0, progress), run);
  const ScheduleKind& kind = schedule.kind();
  std::map<std::string_view, std::string> fields{{"@class", fmt::format("\"{}{}\"", kPackage, kind.name)}};
  if (takesScheduleType(kind))
    fields["scheduleType"] = schedule.unit() == ScheduleUnit::Epoch ? "\"EPOCH\"" : "\"ITERATION\"";
  for (std::size_t index = 0; index < kind.parameters.size(); ++index) {
    const Json value = jsonOf(kind.parameters[index], schedule.numbers()[index]);
    if (!value.is_null()) fields[kind.parameters[index].name] = value.dump();
  }
  if (isMap(kind)) {
    fields["values"] =
        fmt::format("{{\n{}\n  }}", join(schedule.points(), ",\n", [](const SchedulePoint& point) {
                      return fmt::format("    \"{}\" : {}", point.position, jsonOf(point.value).dump());
                    }));
  }
  return fmt::format("{{\n{}\n}}\n", join(fields, ",\n", [](const auto& field) {
                       return fmt::format("  \"{}\" : {}", field.first, field.second);
                     }));
}

}  // namespace gw
