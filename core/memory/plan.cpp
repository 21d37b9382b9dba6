#include "core/memory/plan.h"

#include <cmath>
#include <set>

#include <fmt/core.h>

#include "core/base/text.h"

namespace gw {

PlanOptions PlanOptions::following(Strategy strategy) const {
  PlanOptions options = *this;
  options.views = options.inPlace = options.reorders = strategy == Strategy::Best;
  options.placement = strategy == Strategy::AppendOnly ? Placement::Append : Placement::Greedy;
  if (strategy == Strategy::Best) options.placement = Placement::Search;
  return options;
}

std::optional<Strategy> PlanOptions::strategy() const {
  for (const Strategy candidate : {Strategy::AppendOnly, Strategy::GreedyBySize, Strategy::Best}) {
    if (following(candidate) == *this) return candidate;
  }
  return std::nullopt;
}

std::vector<std::string> Plan::dimsToBind() const {
  std::set<std::string> dims;
  for (const UnplannedTensor& tensor : unplanned)
    dims.insert(tensor.dimsToBind.begin(), tensor.dimsToBind.end());
  return {dims.begin(), dims.end()};
}

Fit fitOf(const Plan& plan, std::int64_t capacity) {
  if (plan.arenaBytes() <= capacity) return plan.unplanned.empty() ? Fit::Fits : Fit::Unknown;
  return plan.packing.leastPossible > capacity ? Fit::Impossible : Fit::NotFound;
}

std::string describeFit(const Plan& plan, std::int64_t capacity) {
  const std::int64_t arena = plan.arenaBytes();
  const Fit fit = fitOf(plan, capacity);
  if (fit == Fit::Fits) return fmt::format("fits, with {} to spare", formatCount(capacity - arena, "byte"));
  if (fit == Fit::Unknown)
    return fmt::format("may not fit, with {} unplanned", formatCount(std::ssize(plan.unplanned), "tensor"));
  std::string text =
      fmt::format("needs {}{}, {} more than the capacity of {}", plan.unplanned.empty() ? "" : "over ",
                  formatCount(arena, "byte"), formatCount(arena - capacity), formatCount(capacity));
  if (fit == Fit::NotFound) return text + "; a tighter packing was not found, but is not ruled out";
  if (plan.packing.leastPossible == arena) return text;
  return text + "; no packing takes fewer than " + formatCount(plan.packing.leastPossible);
}

std::string describeGap(const Plan& plan) {
  const Packing& packing = plan.packing;
  if (packing.height == packing.lowerBound) return "at the lower bound";
  const double percent = 100.0 * static_cast<double>(packing.height - packing.lowerBound) /
                         static_cast<double>(packing.lowerBound);
  return fmt::format(
      "{}% above the lower bound of {}{}",
      percent < 10 ? fmt::format("{}", roundToDigits(percent, 2)) : formatCount(std::llround(percent)),
      formatBytes(packing.lowerBound),
      packing.height == packing.leastPossible ? ", and no packing is lower" : "");
}

}  // namespace gw
