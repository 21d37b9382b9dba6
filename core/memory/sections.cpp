#include "core/memory/sections.h"

#include <algorithm>

namespace gw {
namespace {

/// The start of each stretch of time that begins with a buffer's start and ends with a buffer's end.
std::vector<std::int64_t> sectionTimes(const std::vector<Buffer>& buffers) {
  std::vector<std::pair<std::int64_t, bool>> events;
  for (const Buffer& buffer : buffers) {
    for (const Extent& extent : buffer.extents()) {
      events.emplace_back(extent.lower, true);
      events.emplace_back(extent.upper, false);
    }
  }
  std::ranges::sort(events);
  std::vector<std::int64_t> times;
  for (std::size_t index = 1; index < events.size(); ++index) {
    if (events[index - 1].second && !events[index].second) times.push_back(events[index - 1].first);
  }
  return times;
}

}  // namespace

std::optional<Sections> Sections::of(const std::vector<Buffer>& buffers, std::int64_t mostEntries) {
  const std::vector<std::int64_t> times = sectionTimes(buffers);
  const auto sectionAt = [&](std::int64_t time) {
    return static_cast<int>(std::ranges::lower_bound(times, time) - times.begin());
  };
  Sections sections;
  std::vector<std::pair<Run, int>> starts;
  for (const Buffer& buffer : buffers) {
    const auto index = static_cast<int>(sections.runs.size());
    std::vector<Run>& own = sections.runs.emplace_back();
    for (const Extent& extent : buffer.extents()) {
      own.push_back({sectionAt(extent.lower), sectionAt(extent.upper), extent.high});
      starts.emplace_back(own.back(), index);
      mostEntries -= own.back().end - own.back().first;
    }
  }
  const auto firstOf = [](const std::pair<Run, int>& start) { return start.first.first; };
  std::ranges::stable_sort(starts, {}, firstOf);
  const auto endOfOverlaps = [&](const Run& run) {
    return std::ranges::lower_bound(starts, run.end, {}, firstOf);
  };
  for (auto start = starts.begin(); start != starts.end(); ++start)
    mostEntries -= 2 * (endOfOverlaps(start->first) - start - 1);
  if (mostEntries < 0) return std::nullopt;

  sections.neighbours.resize(buffers.size());
  sections.members.resize(times.size());
  for (auto start = starts.begin(); start != starts.end(); ++start) {
    const auto& [run, buffer] = *start;
    for (int section = run.first; section < run.end; ++section) sections.members[section].push_back(buffer);
    for (auto other = start + 1, end = endOfOverlaps(run); other != end; ++other) {
      sections.neighbours[buffer].push_back({other->second, run.height});
      sections.neighbours[other->second].push_back({buffer, other->first.height});
    }
  }
  return sections;
}

}  // namespace gw
