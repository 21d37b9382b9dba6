#pragma once

#include "core/graph/bindings.h"
#include "core/memory/plan.h"
#include "core/run/verification.h"

namespace gw {

/// What running a plan for real showed.
struct ArenaRun {
  static constexpr std::int64_t kLargestArena = std::int64_t{2} << 30U;

  /// Verified if the outputs equal those on separate buffers bit for bit.
  Verdict verdict = Verdict::NotVerified;
  std::string reason;
  /// The most that this engine held outside the arena at once, on one thread: kernels' temporaries, the
  /// tensors inside subgraphs and functions, and unplanned tensors.
  std::optional<std::int64_t> scratchBytes;
  /// The node that needed that much.
  NodeId scratchNode;
  /// By step. Like those, it is unknown for a plan with integer steps, which that run takes apart into
  /// floats.
  std::vector<std::int64_t> scratchByStep;
  /// For firmware, which is compared with the engine instead.
  bool isCompiled = false;

  /// "identical to a run on separate buffers", "not run: ..."
  std::string summary() const;
  /// Throws if it differs, to keep such a plan from being written.
  void requireNoDifference() const;
};

/// Runs the model on made-up inputs of the plan's sizes, in the arena and on separate buffers.
ArenaRun runInArena(const Model& model, const Plan& plan, const Bindings& sizes,
                    const Progress& progress = {});

}  // namespace gw
