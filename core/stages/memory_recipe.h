#pragma once

#include "core/memory/plan.h"

namespace gw {

/// A plan that differs from the user's own in one respect.
enum class Alternative : std::uint8_t {
  OtherModel,
  Best,
  GreedyBySize,
  AppendOnly,
  // These switch one ingredient on or off.
  Views,
  InPlace,
  Reordering,
  Search,
  KeptInputs,
  IntegerSteps,
  /// Our own best plan, beside that of a particular runtime.
  OtherRuntime,
};

struct MemoryRecipe {
  PlanOptions options;
  /// Otherwise the reduced model is planned.
  bool plansOriginal = false;
  /// Whether the offsets in a buffer list pin its buffers.
  bool keepsOffsets = true;
  /// Only compared with the plan; `options.capacity` is what the search aims at.
  std::optional<std::int64_t> budget;
  std::optional<Alternative> shownBeside;

  /// The recipe of that alternative.
  MemoryRecipe varied(Alternative alternative) const;
  bool operator==(const MemoryRecipe&) const = default;
};

/// Those that give another recipe, each recipe once.
std::vector<Alternative> alternativesTo(const MemoryRecipe& recipe, bool isModel, bool hasOtherModel);

}  // namespace gw
