#pragma once

#include "core/memory/plan.h"
#include "core/ops/fact_table.h"

/// Checks that share no code with the planner. Each gives the first fault in words, or nothing.
namespace gw {

/// No two buffers share both time and bytes, and each is aligned, inside the arena and where it is pinned.
std::optional<std::string> faultInPacking(const Plan& plan);

/// Also walks through the steps: whatever a node reads must have been written and not overwritten since.
std::optional<std::string> faultIn(const Plan& plan, const Model& model, const FactTable& facts,
                                   GraphId graph = Model::kMainGraph);

}  // namespace gw
