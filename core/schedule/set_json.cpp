#include "core/schedule/set_json.h"

#include "core/base/text.h"
#include "core/schedule/json_document.h"

namespace gw {
namespace {

constexpr std::array<std::string_view, 7> kRoleNames{
    "learning_rate", "momentum", "weight_decay", "other", "l2", "l1", "unscaled_decay"};
constexpr std::array<std::string_view, 2> kUnitNames{"iteration", "epoch"};

/// The first if it is absent.
template <class Enum>
Enum choiceOf(const Json* value, std::string_view what, std::span<const std::string_view> names) {
  const Parameter parameter{
      .name = what, .type = Parameter::Type::Choice, .choices = {names.begin(), names.end()}};
  return static_cast<Enum>(value ? static_cast<int>(argumentOf(parameter, *value)) : 0);
}

const Json& listOf(const Json& object, std::string_view name) {
  static const Json kNone = Json::array();
  const Json* list = propertyOf(object, name);
  if (list && !list->is_array()) fail("\"{}\" must be a list", name);
  return list ? *list : kNone;
}

std::vector<std::string> pointersOf(const Json& entry) {
  std::vector<std::string> pointers{textOf(propertyOf(entry, "pointer"))};
  for (const Json& pointer : listOf(entry, "pointers")) pointers.push_back(textOf(&pointer));
  std::erase(pointers, "");
  return pointers;
}

Schedule readSchedule(const Json& object) {
  const ScheduleKind& kind = kindNamed(textOf(propertyOf(object, "kind")));
  std::vector<double> numbers;
  for (const Parameter& parameter : kind.parameters) {
    const Json* given = propertyOf(object, parameter.name);
    if (!given && !parameter.fallback) fail("the {} has no \"{}\"", kind.name, parameter.name);
    numbers.push_back(given ? argumentOf(parameter, *given) : *parameter.fallback);
  }
  std::vector<SchedulePoint> points;
  for (const Json& point : listOf(object, "points")) {
    if (!point.is_array() || point.size() < (kind.hasPointValues() ? 2U : 1U))
      fail("a point is written as [position, value], not {}", excerptOf(point));
    points.push_back(
        {toPosition(numberOf(point[0], "a position")), point.size() > 1 ? numberOf(point[1], "a value") : 0,
         point.size() > 2 ? choiceOf<Easing>(&point[2], "a segment", kEasingNames) : Easing::Step});
  }
  std::vector<Schedule> parts;
  for (const Json& part : listOf(object, "parts")) parts.push_back(readSchedule(part));
  return {kind, std::move(numbers), std::move(points), std::move(parts)};
}

/// Not left to the library, so that a point takes one line and not five.
std::string formatSchedule(const Schedule& schedule, std::vector<std::string> fields,
                           const std::string& indent) {
  const ScheduleKind& kind = schedule.kind();
  const std::string inner = indent + "  ";
  const std::string item = inner + "  ";
  fields.push_back(fmt::format(R"("kind": "{}")", kind.name));
  for (std::size_t index = 0; index < kind.parameters.size(); ++index)
    fields.push_back(fmt::format(R"("{}": {})", kind.parameters[index].name,
                                 jsonOf(kind.parameters[index], schedule.numbers()[index]).dump()));
  const auto formatPoint = [&](const SchedulePoint& point) {
    Json entry = Json::array({point.position});
    if (kind.hasPointValues()) entry.push_back(jsonOf(point.value));
    if (kind.points == ScheduleKind::Points::Keyframes)
      entry.push_back(kEasingNames.at(static_cast<std::size_t>(point.easing)));
    return item + entry.dump();
  };
  const auto formatPart = [&](const Schedule& part) { return formatSchedule(part, {}, item); };
  if (!schedule.points().empty())
    fields.push_back(
        fmt::format("\"points\": [\n{}\n{}]", join(schedule.points(), ",\n", formatPoint), inner));
  if (!schedule.parts().empty())
    fields.push_back(fmt::format("\"parts\": [\n{}\n{}]", join(schedule.parts(), ",\n", formatPart), inner));
  return fmt::format("{0}{{\n{1}{2}\n{0}}}", indent, inner, join(fields, fmt::format(",\n{}", inner)));
}

}  // namespace

ScheduleSet readScheduleSet(const Json& root) {
  requireFormat(root, kScheduleSetFormat, kScheduleSetVersion, "schedule");
  ScheduleSet set;
  const Json* run = propertyOf(root, "run");
  for (const auto& [name, number] : {std::pair("steps", &set.run.steps),
                                     {"dataset_size", &set.run.datasetSize},
                                     {"batch_size", &set.run.batchSize}}) {
    if (const Json* given = run ? propertyOf(*run, name) : nullptr)
      *number = toPosition(numberOf(*given, name));
  }
  set.run.requireValid();
  if (listOf(root, "schedules").size() > kMostSchedules)
    fail("holds more than {}, the limit", formatCount(kMostSchedules, "schedule"));
  for (const Json& entry : listOf(root, "schedules")) {
    const std::string name = textOf(propertyOf(entry, "name"));
    explainFailure(
        [&] { return fmt::format("schedule '{}'", name); },
        [&] {
          const Json* shown = propertyOf(entry, "shown");
          set.entries.push_back({name,
                                 readSchedule(entry).withUnit(
                                     choiceOf<ScheduleUnit>(propertyOf(entry, "unit"), "unit", kUnitNames)),
                                 choiceOf<ScheduleRole>(propertyOf(entry, "role"), "role", kRoleNames),
                                 !shown || *shown != false, pointersOf(entry)});
        });
  }
  if (set.entries.empty()) fail("lists no \"schedules\"");
  return set;
}

std::string formatScheduleSet(const ScheduleSet& set) {
  const auto formatEntry = [](const NamedSchedule& entry) {
    std::vector<std::string> fields{
        fmt::format(R"("name": {})", jsonString(entry.name)),
        fmt::format(R"("role": "{}")", kRoleNames.at(static_cast<std::size_t>(entry.role))),
        fmt::format(R"("unit": "{}")", kUnitNames.at(static_cast<std::size_t>(entry.schedule.unit())))};
    if (!entry.isShown) fields.emplace_back(R"("shown": false)");
    const std::string pointers = join(entry.pointers, ", ", jsonString);
    if (entry.pointers.size() == 1) fields.push_back(fmt::format(R"("pointer": {})", pointers));
    if (entry.pointers.size() > 1) fields.push_back(fmt::format(R"("pointers": [{}])", pointers));
    return formatSchedule(entry.schedule, std::move(fields), "    ");
  };
  // A file that needs nothing of version 2 can still be opened by whatever reads version 1.
  const bool needsVersion2 =
      !set.run.knowsEpochs() || std::ranges::any_of(set.entries, [](const NamedSchedule& entry) {
        return entry.role > ScheduleRole::Other || entry.pointers.size() > 1 ||
               entry.schedule.uses("ChainedScheduler");
      });
  return fmt::format(R"({{
  "format": "{}",
  "version": {},
  "run": {{"steps": {}, "dataset_size": {}, "batch_size": {}}},
  "schedules": [
{}
  ]
}}
)",
                     kScheduleSetFormat, needsVersion2 ? 2 : 1, set.run.steps, set.run.datasetSize,
                     set.run.batchSize, join(set.entries, ",\n", formatEntry));
}

}  // namespace gw
