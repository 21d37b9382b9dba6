#include "core/memory/planner.h"

#include <bit>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/editor.h"
#include "core/graph/statistics.h"
#include "core/memory/ordering.h"
#include "core/memory/verifier.h"

namespace gw {
namespace {

Plan planOnce(const Model& model, const FactTable& facts, const PlanOptions& options,
              const Progress& progress, GraphId graph = Model::kMainGraph,
              const InterimPlans& onInterim = {}) {
  const Demand demand(model, facts, options, progress, graph);
  progress.report(0.2);
  // An arena that only grows is as large in any order.
  const bool reorders = options.reorders && options.placement != Placement::Append;
  Plan plan = layOut(model, facts, demand, reorders ? lowPeakOrder(demand, progress) : storedOrder(demand));
  plan.packing = pack(
      plan.buffers, {.placement = options.placement, .capacity = options.capacity, .effort = options.effort},
      progress.slice(0.5, 1), reportingOn(plan, options, onInterim));
  return plan;
}

void requireSound(const Plan& plan, const Model& model, const FactTable& facts, GraphId graph) {
  if (const std::optional<std::string> fault = faultIn(plan, model, facts, graph))
    fail("the memory plan is faulty, which is a bug in Graphwright: {}", *fault);
}

}  // namespace

Plan planMemory(const Model& model, const FactTable& facts, const PlanOptions& options,
                const Progress& progress, const InterimPlans& onInterim) {
  requireValid(options);
  Plan plan = planOnce(model, facts, options, progress, Model::kMainGraph, onInterim);
  // Sharing lowers the bound, but longer-lived buffers can be harder to pack.
  if (options.placement == Placement::Search && plan.arenaBytes() > plan.packing.lowerBound) {
    Plan plain = planOnce(model, facts, options.following(Strategy::GreedyBySize), progress.slice(1, 1));
    if (plain.arenaBytes() < plan.arenaBytes()) plan = std::move(plain);
  }
  plan.options = options;
  plan.weightBytes = statisticsOf(model).weightBytes;
  requireSound(plan, model, facts, Model::kMainGraph);
  return plan;
}

Plan planSubgraph(const Model& model, GraphId graph, const FactTable& facts, PlanOptions options,
                  const Progress& progress) {
  options.reorders = options.keepsInputs = false;
  options.capacity.reset();
  Plan plan = planOnce(model, facts, options, progress.slice(0, 0), graph);
  plan.options = options;
  requireSound(plan, model, facts, graph);
  return plan;
}

Model inPlannedOrder(Model model, const Plan& plan) {
  Editor editor(model);
  for (std::int32_t step = 0; step < std::ssize(plan.order); ++step)
    editor.setPosition(plan.order[step], step);
  return model;
}

void requireValid(const PlanOptions& options) {
  if (!std::has_single_bit(static_cast<std::uint64_t>(options.alignment)) || options.alignment < 1 ||
      options.alignment > PlanOptions::kLargestAlignment) {
    failUsage("the alignment must be a power of two up to {}", formatCount(PlanOptions::kLargestAlignment));
  }
  if (options.effort < 1 || options.effort > 1000) failUsage("the effort must be between 1 and 1,000");
}

}  // namespace gw
