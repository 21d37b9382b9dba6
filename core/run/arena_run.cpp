#include "core/run/arena_run.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/run/executor.h"
#include "core/run/trial_inputs.h"
#include "core/tensor/allocation_meter.h"

namespace gw {
namespace {

/// Empty if there is no obstacle.
std::string obstacleTo(const Model& model, const Plan& plan) {
  for (const UnplannedTensor& tensor : plan.unplanned) {
    if (model.value(tensor.value).isInput && !tensor.dimsToBind.empty()) return tensor.reason;
  }
  if (plan.arenaBytes() > ArenaRun::kLargestArena)
    return "the arena is larger than " + formatBytes(ArenaRun::kLargestArena);
  return {};
}

}  // namespace

std::string ArenaRun::summary() const {
  if (isCompiled && verdict != Verdict::NotVerified)
    return verdict == Verdict::Verified ? "compiled, and agrees with the engine"
                                        : "differs from the engine: " + reason;
  if (verdict == Verdict::Verified) return "identical to a run on separate buffers";
  return (verdict == Verdict::Differs ? "differs from a run on separate buffers: " : "not run: ") + reason;
}

void ArenaRun::requireNoDifference() const {
  if (verdict == Verdict::Differs)
    throw Error(ErrorKind::RequirementNotMet, "nothing was written, because the plan " + summary());
}

ArenaRun runInArena(const Model& model, const Plan& plan, const Bindings& sizes, const Progress& progress) {
  ArenaRun result{.reason = obstacleTo(model, plan)};
  if (!result.reason.empty()) return result;
  RunOptions options{.progress = progress.slice(0, 0.5), .maxSubgraphRuns = RunOptions::kTrialSubgraphRuns};
  try {
    const NamedTensors inputs = trialInputs(model, sizeCandidates(model, sizes).front(), 0);
    const NamedTensors expected = Executor(model).run(inputs, options);

    // The model does run, so whatever goes wrong from here on is the plan's doing.
    result.verdict = Verdict::Differs;
    Executor executor(model, plan);
    AllocationMeter meter;
    std::int64_t scratch = 0;
    std::vector<std::int64_t> byStep;
    options.progress = progress.slice(0.5, 1);
    options.afterNode = [&](NodeId node, const std::vector<Tensor>&, double) {
      const std::int64_t held = meter.takePeak();
      if (held > scratch) result.scratchNode = node;
      scratch = std::max(scratch, held);
      byStep.push_back(held);
    };
    const NamedTensors actual = executor.run(inputs, options);
    if (plan.withinIntegerSteps.empty()) {
      result.scratchBytes = scratch;
      result.scratchByStep = std::move(byStep);
    }
    const auto differing = std::ranges::mismatch(expected, actual).in1;
    if (differing != expected.end()) fail("the output '{}' is not the same", differing->first);
    result.verdict = Verdict::Verified;
  } catch (const Error& error) {
    result.reason = error.what();
  }
  return result;
}

}  // namespace gw
