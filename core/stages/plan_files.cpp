#include "core/stages/plan_files.h"

#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/memory/plan_export.h"
#include "core/onnx/model_file.h"

namespace gw {

bool isPlanFile(const std::filesystem::path& path) {
  const std::string ending = lowerCase(path.extension().string());
  return ending == ".json" || ending == ".csv" || ending == ".h" || ending == ".onnx";
}

std::string exportPlan(const MappedPlan& planned, const ArenaRun& run, const std::filesystem::path& path,
                       const Progress& progress) {
  if (!isPlanFile(path)) failUsage("{} must end in .json, .csv, .h or .onnx", path.string());
  run.requireNoDifference();
  const std::string ending = lowerCase(path.extension().string());
  const Plan& plan = planned.plan();
  const PlanContext context{planned.subject.model.get(), planned.subject.title(), run.scratchBytes};
  if (ending == ".json") writeFileAtomically(path, formatPlanJson(plan, context));
  if (ending == ".csv") writeFileAtomically(path, formatBufferList(plan));
  if (ending == ".h") writeFileAtomically(path, formatPlanHeader(plan, context, path.stem().string()));
  if (ending != ".onnx") return {};
  if (plan.options.runtime == RuntimeKind::Firmware)
    failUsage("the plan of firmware holds only for its C; export that in place of {}", path.string());
  if (!context.model) failUsage("a buffer list has no model to write to {}", path.string());
  return saveModel(inPlannedOrder(*context.model, plan), path, progress);
}

}  // namespace gw
