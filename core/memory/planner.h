#pragma once

#include "core/memory/plan.h"
#include "core/ops/fact_table.h"

namespace gw {

/// Plans the inputs, outputs and computed tensors, at the sizes that the facts give.
/// The result has passed the verifier; it may lie above the capacity.
Plan planMemory(const Model& model, const FactTable& facts, const PlanOptions& options = {},
                const Progress& progress = {}, const InterimPlans& onInterim = {});

/// Part of that. The nodes keep their order, and a tensor of unknown size is left to the node's scratch.
Plan planSubgraph(const Model& model, GraphId graph, const FactTable& facts, PlanOptions options,
                  const Progress& progress);
/// A copy that saves its nodes in the plan's order.
Model inPlannedOrder(Model model, const Plan& plan);

/// Throws a usage error.
void requireValid(const PlanOptions& options);

}  // namespace gw
