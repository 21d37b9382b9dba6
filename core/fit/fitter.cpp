#include "core/fit/fitter.h"

#include <cmath>

#include "core/base/text.h"
#include "core/fit/tile_writer.h"
#include "core/memory/memory_map.h"
#include "core/memory/planner.h"
#include "core/run/cost.h"

namespace gw {
namespace {

std::string tensorsAtPeakOf(Plan plan) {
  constexpr std::size_t kMostNamed = 3;
  const MemoryMap map(std::move(plan));
  std::vector<std::size_t> alive = map.aliveAt(map.peak().time);
  alive.resize(std::min(alive.size(), kMostNamed));
  return join(alive, ", ", [&](std::size_t index) {
    const PlannedTensor& tensor = map.plan().tensors[index];
    return fmt::format("'{}' ({})", tensor.name, formatBytes(tensor.bytes));
  });
}

/// That of moving and converting is left out, since tiles change only how it is counted.
double arithmeticOf(const Model& model, const FactTable& facts) {
  double flops = 0;
  for (const NodeId id : model.graph().nodes) {
    if (model.node(id).present && !operatorOf(model, model.node(id)).isA(classes::kQuantization))
      flops += flopsOf(model, id, facts).value_or(0);
  }
  return flops;
}

}  // namespace

Fitter::Fitter(const Model& model, Bindings sizes, TilingLimits limits, Planner planner,
               const Progress& progress)
    : model_(model),
      sizes_(std::move(sizes)),
      limits_(limits),
      planner_(std::move(planner)),
      general_(model),
      sized_(FactTable::trustingDeclarations(model, sizes_, progress.slice(0, 0))) {
  general_.inferAll(progress.slice(0, 0));
  flops_ = arithmeticOf(model, sized_);
  original_ = measured({model}, progress);
}

Fitter::Fitted Fitter::measured(Derivation tiled, const Progress& progress) const {
  const FactTable facts = FactTable::trustingDeclarations(tiled.model, sizes_, progress.slice(0, 0));
  Plan plan = planner_(tiled.model, facts, progress);
  if (const std::vector<std::string> dims = plan.dimsToBind(); !dims.empty())
    failUsage("the arena depends on {}; bind or fix that size", join(dims, ", "));
  if (!plan.unplanned.empty())
    refuse("the arena is unknown, because of '{}': {}", plan.unplanned.front().name,
           plan.unplanned.front().reason);
  const FitPoint point{plan.arenaBytes(),
                       flops_ > 0 ? std::max(arithmeticOf(tiled.model, facts) / flops_ - 1, 0.0) : 0,
                       tensorsAtPeakOf(std::move(plan))};
  return {std::move(tiled), point};
}

std::vector<Tiling> Fitter::tilings(std::optional<StepChain>& chain, const Progress& progress) const {
  if (!model_.header().trainingSections.empty()) return {};
  chain.emplace(model_, general_, sized_,
                planMemory(model_, sized_, {.placement = Placement::Greedy}, progress.slice(0, 0)).order);
  return cheapestTilings(*chain, limits_, progress);
}

Fitter::Fitted Fitter::within(std::int64_t capacity, const Progress& progress) const {
  // The planner may do somewhat better than the estimate.
  constexpr double kWorthTrying = 1.15;
  Fitted best = original_;
  if (best.point.arenaBytes <= capacity) return best;
  std::optional<StepChain> chain;
  std::vector<Tiling> all = tilings(chain, progress.slice(0, 0.4));
  std::erase_if(all, [&](const Tiling& one) {
    return !one.isAmongLowest && one.peak > kWorthTrying * static_cast<double>(capacity);
  });
  for (std::size_t index = 0; index < all.size() && best.point.arenaBytes > capacity; ++index) {
    const double done = 0.4 + 0.6 * static_cast<double>(index) / static_cast<double>(all.size());
    Fitted tried = measured(writeTiles(*chain, all[index].regions), progress.slice(done, done));
    if (tried.point.arenaBytes < best.point.arenaBytes) best = std::move(tried);
  }
  return best;
}

std::vector<FitPoint> Fitter::series(const Progress& progress) const {
  constexpr double kNextPeak = 0.9;
  std::vector<FitPoint> points{original_.point};
  std::optional<StepChain> chain;
  const std::vector<Tiling> all = tilings(chain, progress.slice(0, 0.2));
  double peak = HUGE_VAL;
  for (const Tiling& tiling : all) {
    if (tiling.peak > kNextPeak * peak && !tiling.isAmongLowest) continue;
    peak = std::min(peak, tiling.peak);
    const double done =
        0.2 + 0.8 * static_cast<double>(&tiling - all.data()) / static_cast<double>(all.size());
    const FitPoint point = measured(writeTiles(*chain, tiling.regions), progress.slice(done, done)).point;
    if (point.arenaBytes < points.back().arenaBytes) points.push_back(point);
  }
  return points;
}

}  // namespace gw
