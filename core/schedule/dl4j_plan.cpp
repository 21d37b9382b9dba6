#include "core/schedule/dl4j_plan.h"

#include "core/base/text.h"
#include "core/schedule/editing.h"
#include "core/schedule/recounting.h"

namespace gw {
namespace {

std::string_view purposeWithoutBias(const Dl4jSlot& slot) {
  return std::string_view(slot.purpose).substr(slot.purpose.starts_with("bias ") ? 5 : 0);
}

/// "hidden, out and 3 more"
std::string layersOf(const std::vector<const Dl4jSlot*>& places, std::size_t most) {
  std::vector<std::string> names;
  for (const Dl4jSlot* slot : places) {
    if (std::ranges::count(names, slot->layer) == 0) names.push_back(slot->layer);
  }
  return joinFirst(names, most);
}

std::string describeChange(const std::optional<Schedule>& before, const Schedule& after) {
  const ScheduleKind& kind = after.kind();
  if (!before || titleOfSchedule(before) != titleOfSchedule(after) || kind.name == "FixedSchedule")
    return fmt::format("{} → {}", titleOfSchedule(before), titleOfSchedule(after));
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < kind.parameters.size(); ++index) {
    const std::string was = formatNumber(before->numbers()[index]);
    if (const std::string now = formatNumber(after.numbers()[index]); now != was)
      parts.push_back(fmt::format("{} {} → {}", kind.parameters[index].name, was, now));
  }
  if (before->points() != after.points())
    parts.push_back("other points, " + formatCount(std::ssize(after.points())) + " in all");
  if (before->unit() != after.unit())
    parts.emplace_back(after.unit() == ScheduleUnit::Epoch ? "by epoch" : "by iteration");
  return fmt::format("{} with {}", kind.name, join(parts, ", "));
}

bool isAsInNetwork(const NamedSchedule& entry, const Dl4jNetwork& network) {
  return !entry.pointers.empty() && std::ranges::all_of(entry.pointers, [&](const std::string& pointer) {
    return network.slotAt(pointer) && network.slotAt(pointer)->schedule == entry.schedule;
  });
}

}  // namespace

std::string titleOfSchedule(const std::optional<Schedule>& schedule) {
  if (!schedule) return "one that cannot be read";
  return schedule->kind().name == "FixedSchedule" ? formatNumber(schedule->numbers()[0])
                                                  : std::string(schedule->kind().name);
}

std::vector<NamedSchedule> entriesOf(const Dl4jNetwork& network) {
  std::vector<std::vector<const Dl4jSlot*>> groups;
  for (const Dl4jSlot& slot : network.places) {
    if (!slot.schedule) continue;
    const auto like = std::ranges::find_if(groups, [&](const auto& group) {
      return group[0]->role == slot.role && purposeWithoutBias(*group[0]) == purposeWithoutBias(slot) &&
             group[0]->schedule == slot.schedule;
    });
    (like == groups.end() ? groups.emplace_back() : *like).push_back(&slot);
  }
  std::ranges::stable_sort(groups, {}, [](const auto& group) { return group[0]->role; });
  std::vector<NamedSchedule> entries;
  for (const std::vector<const Dl4jSlot*>& group : groups) {
    const Dl4jSlot& first = *group[0];
    const auto isAlike = [&](const Dl4jSlot* slot) { return slot->purpose == first.purpose; };
    const std::string_view purpose =
        std::ranges::all_of(group, isAlike) ? std::string_view(first.purpose) : purposeWithoutBias(first);
    const bool isAlone = std::ranges::count(groups, purposeWithoutBias(first), [](const auto& other) {
                           return purposeWithoutBias(*other[0]);
                         }) == 1;
    NamedSchedule& entry = entries.emplace_back(
        NamedSchedule{isAlone ? std::string(purpose) : fmt::format("{}: {}", layersOf(group, 1), purpose),
                      *first.schedule, first.role, first.role == ScheduleRole::LearningRate});
    for (const Dl4jSlot* slot : group) entry.pointers.push_back(slot->pointer);
  }
  return entries;
}

bool suits(const Dl4jSlot& slot, const NamedSchedule& entry, const Dl4jNetwork& network) {
  const auto isDecay = [](ScheduleRole role) {
    return role == ScheduleRole::WeightDecay || role == ScheduleRole::UnscaledDecay;
  };
  const Dl4jSlot* own = entry.pointers.empty() ? nullptr : network.slotAt(entry.pointers.front());
  if (entry.role == ScheduleRole::Other && own) return slot.purpose == own->purpose;
  return slot.role == entry.role || (isDecay(slot.role) && isDecay(entry.role));
}

std::vector<std::string> pointersSuiting(const NamedSchedule& entry, const Dl4jNetwork& network) {
  std::vector<std::string> pointers;
  for (const Dl4jSlot& slot : network.places) {
    if (suits(slot, entry, network)) pointers.push_back(slot.pointer);
  }
  return pointers;
}

std::size_t givePlaces(ScheduleSet& set, std::size_t entry, const std::vector<std::string>& pointers,
                       const Dl4jNetwork& network) {
  std::vector<NamedSchedule> kept;
  std::size_t moved = 0;
  for (std::size_t index = 0; index < set.entries.size(); ++index) {
    NamedSchedule other = set.entries[index];
    const bool wasOriginal = isAsInNetwork(other, network);
    std::erase_if(other.pointers,
                  [&](const std::string& pointer) { return std::ranges::count(pointers, pointer) > 0; });
    if (index == entry) {
      other.pointers.insert(other.pointers.end(), pointers.begin(), pointers.end());
      moved = kept.size();
    }
    if (!other.pointers.empty() || !wasOriginal) kept.push_back(std::move(other));
  }
  set.entries = std::move(kept);
  return moved;
}

Dl4jPlan::Dl4jPlan(const ScheduleSet& set, const Dl4jNetwork& network) {
  for (std::size_t index = 0; index < set.entries.size(); ++index) {
    const NamedSchedule& entry = set.entries[index];
    if (entry.pointers.empty())
      cautions.push_back(fmt::format("'{}' goes nowhere, since no layer has been given it.", entry.name));
    std::map<std::string, std::vector<const Dl4jSlot*>> byChange;
    for (const std::string& pointer : entry.pointers) {
      const Dl4jSlot* slot = network.slotAt(pointer);
      if (!slot)
        cautions.push_back(fmt::format("'{}' is for {}, which this network lacks.", entry.name, pointer));
      if (slot && slot->schedule != entry.schedule)
        byChange[slot->purpose + ' ' + describeChange(slot->schedule, entry.schedule)].push_back(slot);
    }
    for (const auto& [change, places] : byChange)
      changes.push_back(fmt::format("{}: {}", layersOf(places, 4), change));
    if (byChange.empty()) continue;

    const ScheduleUnit unit = entry.schedule.unit();
    const char* counter = unit == ScheduleUnit::Epoch ? "epoch" : "iteration";
    if (!isInReleasedDl4j(entry.schedule))
      cautions.push_back(fmt::format("Released DL4J has no {}, so '{}' is written as a map over {}.",
                                     entry.schedule.kind().name, entry.name,
                                     formatCount(set.run.lengthIn(unit), counter)));
    const std::int64_t count = network.countIn(unit);
    if (count == 0 || entry.schedule.kind().name == "FixedSchedule" || withoutStartAt(count, entry.schedule))
      continue;
    late.push_back(index);
    cautions.push_back(fmt::format("DL4J resumes at {} {}, so what '{}' does before that never happens.",
                                   counter, formatCount(count), entry.name));
  }
}

void startWhereItResumes(ScheduleSet& set, std::size_t entry, const Dl4jNetwork& network) {
  Schedule& schedule = set.entries.at(entry).schedule;
  const std::int64_t count = network.countIn(schedule.unit());
  // The run grows only once, however many curves move.
  const bool hasGrown = std::ranges::any_of(set.entries, [&](const NamedSchedule& other) {
    return withoutStartAt(count, other.schedule).has_value();
  });
  if (!hasGrown) set.run.steps += count * set.run.iterationsPer(schedule.unit());
  schedule = startedAt(count, schedule);
}

}  // namespace gw
