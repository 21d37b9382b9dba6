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

std::vector<Dl4jSlot> slotsIn(const JsonDocument& document, Notes& notes) {
  std::vector<Dl4jSlot> found;
  for (const JsonDocument::Candidate& candidate : document.candidates) {
    const Json& object = document.root.at(candidate.pointer);
    if (object.empty()) continue;
    auto [purpose, role] = purposeOf(candidate.pointer);
    const Json* appliesRate =
        role == ScheduleRole::WeightDecay ? inherited(document.root, candidate.pointer, "applyLR") : nullptr;
    if (appliesRate && *appliesRate == false) role = ScheduleRole::UnscaledDecay;
    Dl4jSlot& slot = found.emplace_back(
        Dl4jSlot{candidate.pointer.to_string(), layerOf(document.root, candidate.pointer), purpose, role});
    try {
      slot.schedule = propertyOf(object, "@class") ? readNd4jSchedule(object, notes)
                                                   : readBareMap(document.root, candidate.pointer, role);
    } catch (const Error& error) {
      slot.problem = error.what();
    }
  }
  return found;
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

}  // namespace

std::vector<Dl4jSlot> schedulesInConfiguration(std::string_view json, Notes& notes) {
  const JsonDocument document(json);
  if (const std::string policy = unreadPolicyIn(document.root); !policy.empty())
    notes.push_back(
        fmt::format("The learningRatePolicy {} of DL4J 0.x is not read. Current DL4J drops it too.", policy));
  return slotsIn(document, notes);
}

std::string withSchedulesReplaced(std::string_view json, const ScheduleSet& set, const Progress& progress) {
  const JsonDocument document(json);
  Notes notes;
  const std::vector<Dl4jSlot> present = slotsIn(document, notes);
  std::map<std::size_t, std::pair<std::size_t, std::string>> replacements;
  for (const NamedSchedule& entry : set.entries) {
    if (entry.pointer.empty()) continue;
    const auto slot = std::ranges::find(present, entry.pointer, &Dl4jSlot::pointer);
    if (slot == present.end()) fail("there is no schedule at {}", entry.pointer);
    if (slot->schedule == entry.schedule) continue;
    const auto place =
        std::ranges::find(document.candidates, Pointer(entry.pointer), &JsonDocument::Candidate::pointer);
    const bool isBare = !propertyOf(document.root.at(place->pointer), "@class");
    replacements[place->begin] = {place->end, indentedLike(json, place->begin,
                                                           (isBare ? formatBareMap : formatNd4jSchedule)(
                                                               entry.schedule, set.run, progress))};
  }
  std::string result;
  std::size_t copied = 0;
  for (const auto& [begin, replacement] : replacements) {
    if (begin < copied) fail("one of the schedules lies inside another");
    result.append(json.substr(copied, begin - copied)).append(replacement.second);
    copied = replacement.first;
  }
  return result.append(json.substr(copied));
}

}  // namespace gw
