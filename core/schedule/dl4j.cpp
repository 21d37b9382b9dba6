#include "core/schedule/dl4j.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/schedule/editing.h"
#include "core/schedule/json_document.h"
#include "core/schedule/nd4j_json.h"

namespace gw {
namespace {

using Pointer = Json::json_pointer;

std::pair<std::string, ScheduleRole> purposeOf(const Pointer& pointer) {
  using enum ScheduleRole;
  static const std::map<std::string, std::pair<std::string, ScheduleRole>> kByProperty{
      {"learningrateschedule", {"learning rate", LearningRate}},
      {"momentumischedule", {"momentum", Momentum}},
      {"momentumschedule", {"momentum", Momentum}},
      {"pschedule", {"dropout keep probability", Other}},
      {"rateschedule", {"dropout rate", Other}},
      {"stddevschedule", {"noise deviation", Other}},
      {"weightretainprobschedule", {"weight keep probability", Other}},
      {"l1", {"L1", L1}},
      {"l2", {"L2", L2}},
      {"coeff", {"weight decay", WeightDecay}}};
  const auto known = kByProperty.find(lowerCase(pointer.back()));
  std::pair<std::string, ScheduleRole> purpose =
      known == kByProperty.end() ? std::pair(pointer.back(), Other) : known->second;
  const std::string path = pointer.to_string();
  if (path.find("/biasUpdater/") != std::string::npos ||
      path.find("/regularizationBias/") != std::string::npos)
    purpose.first = fmt::format("bias {}", purpose.first);
  return purpose;
}

std::string layerOf(const Json& root, Pointer pointer) {
  std::string name;
  std::string direction;
  for (pointer.pop_back(); !pointer.empty(); pointer.pop_back()) {
    if (pointer.back() == "fwd" || pointer.back() == "bwd")
      direction = pointer.back() == "fwd" ? " forward" : " backward";
    if (name.empty()) name = textOf(propertyOf(root.at(pointer), "layerName"));
    const std::string list = pointer.parent_pointer().to_string();
    if (name.empty() && (list == "/confs" || list == "/vertices"))
      name = fmt::format("{}{}", list == "/confs" ? "layer " : "", pointer.back());
  }
  return name.empty() ? "network" : name + direction;
}

/// The nearest enclosing object's.
const Json* inherited(const Json& root, Pointer pointer, std::string_view name) {
  while (!pointer.empty()) {
    pointer.pop_back();
    if (const Json* found = propertyOf(root.at(pointer), name)) return found;
  }
  return nullptr;
}

/// Before 1.0 a schedule was a bare map of iterations, and the layer's constant held until its first key.
Schedule readBareMap(const Json& root, const Pointer& pointer, ScheduleRole role) {
  const bool isRate = role == ScheduleRole::LearningRate;
  if (isRate && textOf(inherited(root, pointer, "learningRatePolicy")) != "Schedule")
    fail("it has no effect, since learningRatePolicy is not Schedule");
  std::vector<SchedulePoint> points = readPointMap(root.at(pointer));
  const Json* constant = inherited(root, pointer, isRate ? "learningRate" : "momentum");
  if (constant && std::ranges::count(points, 0, &SchedulePoint::position) == 0)
    points.push_back({0, numberOf(*constant, "the layer's constant")});
  return Schedule::map(ScheduleUnit::Iteration, std::move(points));
}

Dl4jSlot slotAt(const Json& root, const Pointer& pointer) {
  auto [purpose, role] = purposeOf(pointer);
  const Json* appliesRate = role == ScheduleRole::WeightDecay ? inherited(root, pointer, "applyLR") : nullptr;
  if (appliesRate && *appliesRate == false) role = ScheduleRole::UnscaledDecay;
  const std::string holder = textOf(propertyOf(root.at(pointer.parent_pointer()), "@class"));
  return {.pointer = pointer.to_string(),
          .layer = layerOf(root, pointer),
          .purpose = purpose,
          .role = role,
          .holder = holder.substr(holder.rfind('.') + 1)};
}

/// By where their updaters begin.
void addConstants(const JsonDocument& document, std::multimap<std::size_t, Dl4jSlot>& found) {
  for (const JsonDocument::Candidate& updater : document.updaters) {
    const Json& object = document.root.at(updater.pointer);
    for (const auto& [constant, property] :
         {std::pair("learningRate", "learningRateSchedule"), {"momentum", "momentumISchedule"}}) {
      const Json* value = propertyOf(object, constant);
      if (!value || propertyOf(object, property) || propertyOf(object, fmt::format("{}Schedule", constant)))
        continue;
      Dl4jSlot& slot =
          found.emplace(updater.begin, slotAt(document.root, updater.pointer / property))->second;
      slot.isConstant = true;
      const std::optional<double> number =
          value->is_number() ? value->get<double>() : parseNumber(textOf(value));
      slot.schedule = Schedule(kindNamed("FixedSchedule"), {number.value_or(kUnset)});
    }
  }
}

std::vector<Dl4jSlot> slotsIn(const JsonDocument& document, Notes& notes) {
  std::multimap<std::size_t, Dl4jSlot> found;
  addConstants(document, found);
  for (const JsonDocument::Candidate& candidate : document.candidates) {
    const Json& object = document.root.at(candidate.pointer);
    if (object.empty()) continue;
    Dl4jSlot& slot = found.emplace(candidate.begin, slotAt(document.root, candidate.pointer))->second;
    try {
      slot.schedule = propertyOf(object, "@class") ? readNd4jSchedule(object, notes)
                                                   : readBareMap(document.root, candidate.pointer, slot.role);
    } catch (const Error& error) {
      slot.problem = error.what();
    }
  }
  std::vector<Dl4jSlot> places;
  places.reserve(found.size());
  for (auto& entry : found) places.push_back(std::move(entry.second));
  return places;
}

/// Empty if there is none.
std::string unreadPolicyIn(const Json& value) {
  if (!value.is_structured()) return {};
  std::string policy = textOf(propertyOf(value, "learningRatePolicy"));
  if (policy == "None" || policy == "Schedule") policy.clear();
  for (auto inner = value.begin(); inner != value.end() && policy.empty(); ++inner)
    policy = unreadPolicyIn(*inner);
  return policy;
}

std::string formatBareMap(const Schedule& schedule, const TrainingRun& run, const Progress& progress) {
  const bool isIterationMap =
      schedule.kind().points == ScheduleKind::Points::Steps && schedule.unit() == ScheduleUnit::Iteration;
  if (schedule.unit() == ScheduleUnit::Epoch && !run.knowsEpochs())
    fail("DL4J 0.x counts only iterations, and it is not known how long an epoch is");
  const Schedule map = isIterationMap ? schedule : toMapSchedule(schedule, run, 0, progress);
  return fmt::format("{{\n{}\n}}", join(map.points(), ",\n", [&](const SchedulePoint& point) {
                       return fmt::format("  \"{}\" : {}", point.position * run.iterationsPer(map.unit()),
                                          jsonOf(point.value).dump());
                     }));
}

/// With the line endings and the indentation of the line at `offset`.
std::string indentedLike(std::string_view text, std::size_t offset, std::string_view insert) {
  const std::size_t line = text.rfind('\n', offset) + 1;
  const std::string_view indent = text.substr(line, text.find_first_not_of(" \t", line) - line);
  const std::string_view ending = line >= 2 && text[line - 2] == '\r' ? "\r\n" : "\n";
  std::string result;
  for (const char c : trimmed(insert)) {
    if (c != '\n') result += c;
    if (c == '\n' && line > 0) result.append(ending).append(indent);
  }
  return result;
}

struct Replacement {
  std::size_t begin;
  std::size_t end;
  std::string text;
};

Replacement replacementAt(const Pointer& pointer, const JsonDocument& document, std::string_view json,
                          const std::string& text) {
  for (const auto* places : {&document.candidates, &document.vacancies}) {
    const auto place = std::ranges::find(*places, pointer, &JsonDocument::Candidate::pointer);
    if (place != places->end()) return {place->begin, place->end, indentedLike(json, place->begin, text)};
  }
  // After the updater's last property. The constant stays, since a schedule wins over it.
  const auto updater =
      std::ranges::find(document.updaters, pointer.parent_pointer(), &JsonDocument::Candidate::pointer);
  const std::size_t end = json.find_last_not_of(" \t\r\n", updater->end - 2) + 1;
  return {end, end, indentedLike(json, end - 1, fmt::format(",\n\"{}\" : {}", pointer.back(), text))};
}

}  // namespace

const Dl4jSlot* Dl4jNetwork::slotAt(const std::string& pointer) const {
  const auto found = std::ranges::find(places, pointer, &Dl4jSlot::pointer);
  return found == places.end() ? nullptr : &*found;
}

Dl4jNetwork parseDl4jNetwork(std::string_view json, Notes& notes) {
  const JsonDocument document(json);
  if (const std::string policy = unreadPolicyIn(document.root); !policy.empty())
    notes.push_back(
        fmt::format("The learningRatePolicy {} of DL4J 0.x is not read. Current DL4J drops it too.", policy));
  const auto count = [&](const char* name) {
    const Json* given = propertyOf(document.root, name);
    return given && given->is_number() ? std::llround(std::clamp(given->get<double>(), 0.0, kLastPosition))
                                       : 0;
  };
  return {slotsIn(document, notes), count("iterationCount"), count("epochCount")};
}

bool isInReleasedDl4j(const Schedule& schedule) {
  return hasNd4jJson(schedule) && schedule.kind().name != "CosineWarmupSchedule";
}

std::string withSchedulesReplaced(std::string_view json, const ScheduleSet& set, const Progress& progress) {
  const JsonDocument document(json);
  Notes notes;
  const Dl4jNetwork present{slotsIn(document, notes)};
  std::map<std::string, Replacement> byPointer;
  for (const NamedSchedule& entry : set.entries) {
    std::string written;
    for (const std::string& pointer : entry.pointers) {
      const Dl4jSlot* slot = present.slotAt(pointer);
      if (!slot) fail("there is no schedule at {}", pointer);
      if (slot->schedule == entry.schedule) continue;
      if (written.empty())
        written = formatNd4jSchedule(isInReleasedDl4j(entry.schedule)
                                         ? entry.schedule
                                         : toMapSchedule(entry.schedule, set.run, 0, progress),
                                     set.run);
      const bool isBare = !slot->isConstant && !propertyOf(document.root.at(Pointer(pointer)), "@class");
      byPointer[pointer] = replacementAt(Pointer(pointer), document, json,
                                         isBare ? formatBareMap(entry.schedule, set.run, progress) : written);
    }
  }
  std::vector<Replacement> replacements;
  replacements.reserve(byPointer.size());
  for (auto& entry : byPointer) replacements.push_back(std::move(entry.second));
  std::ranges::stable_sort(replacements, {}, &Replacement::begin);
  std::string result;
  std::size_t copied = 0;
  for (const auto& [begin, end, text] : replacements) {
    if (begin < copied) fail("one of the schedules lies inside another");
    result.append(json.substr(copied, begin - copied)).append(text);
    copied = end;
  }
  result.append(json.substr(copied));
  // A comment at the end of an updater would have swallowed what was put after it.
  const Dl4jNetwork after = parseDl4jNetwork(result, notes);
  if (std::ranges::any_of(after.places, [&](const Dl4jSlot& slot) {
        return slot.isConstant && byPointer.contains(slot.pointer);
      }))
    fail("a schedule cannot be added after a comment; take the comments out of the updaters");
  return result;
}

}  // namespace gw
