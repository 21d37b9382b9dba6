#include "ui/memory/plan_keys.h"

#include <algorithm>

#include "core/onnx/model_file.h"

namespace gw {

std::shared_ptr<const MappedPlan> PlanRequest::plan(const Progress& progress,
                                                    const InterimMaps& onInterim) const {
  PlanSubject completed = subject;
  if (completesSizes)
    completed.sizes = suggestedSizes(*subject.model, subject.sizes, progress).value_or(subject.sizes);
  return mapPlan(completed, options, progress, onInterim);
}

Plans PlansKey::derive(const Progress& progress) const {
  Plans made{requests};
  for (std::size_t side = 0; side < requests.size() && requests.at(side); ++side) {
    const auto* same = std::ranges::find(known.requests, requests.at(side));
    const double done = 0.5 * static_cast<double>(side);
    made.plans.at(side) = same != known.requests.end()
                              ? known.plans.at(same - known.requests.begin())
                              : requests.at(side)->plan(progress.slice(done, requests[1] ? done + 0.5 : 1),
                                                        side == 0 ? onInterim : InterimMaps());
  }
  const MappedPlan& own = *made.plans[0];
  if (!own.plan().dimsToBind().empty())
    made.suggestion = suggestedSizes(*own.subject.model, own.subject.sizes, progress);
  return made;
}

ArenaSizes AlternativesKey::derive(const Progress& progress) const {
  ArenaSizes found;
  for (const auto& [alternative, request] : requests) {
    const double share = 1.0 / static_cast<double>(requests.size());
    const double done = share * static_cast<double>(found.size());
    found[alternative] = request.plan(progress.slice(done, done + share))->plan().arenaBytes();
  }
  return found;
}

ArenaRun ArenaRunKey::derive(const Progress& progress) const {
  return runPlan(*planned, progress);
}

}  // namespace gw
