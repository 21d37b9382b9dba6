#pragma once

#include "core/fit/tiling_search.h"
#include "core/memory/plan.h"
#include "core/reduce/driver.h"

namespace gw {

struct FitPoint {
  std::int64_t arenaBytes = 0;
  /// As a share of the original's arithmetic.
  double extraWork = 0;
  /// The largest tensors at the peak, in words.
  std::string peak;
};

/// Rewrites a model so that its arena is smaller. It must outlive this.
class Fitter {
 public:
  /// The runtime's plan for a model at the facts' sizes. It has the last word on what fits.
  using Planner = std::function<Plan(const Model&, const FactTable&, const Progress&)>;

  struct Fitted : Derivation {
    FitPoint point;
  };

  /// Throws if a size that the arena depends on is not bound.
  Fitter(const Model& model, Bindings sizes, TilingLimits limits, Planner planner,
         const Progress& progress = {});

  /// The cheapest rewrite that fits, which may be none. Failing that, the one with the least arena.
  Fitted within(std::int64_t capacity, const Progress& progress = {}) const;

  /// A few choices, from the original on. Each has less arena than those before it.
  std::vector<FitPoint> series(const Progress& progress = {}) const;

 private:
  Fitted measured(Derivation tiled, const Progress& progress) const;
  std::vector<Tiling> tilings(std::optional<StepChain>& chain, const Progress& progress) const;

  const Model& model_;
  Bindings sizes_;
  TilingLimits limits_;
  Planner planner_;
  FactTable general_;
  FactTable sized_;
  double flops_ = 0;
  Fitted original_;
};

}  // namespace gw
