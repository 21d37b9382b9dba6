#pragma once

#include "core/base/progress.h"
#include "core/schedule/schedule_set.h"

namespace gw {

/// A module with `make_scheduler(optimizer)`, which needs nothing but PyTorch.
std::string formatPyTorchModule(const NamedSchedule& entry, const TrainingRun& run,
                                const Progress& progress = {});

/// Whether ND4J's constructors can build it as it is.
bool hasJavaCode(const Schedule& schedule);
/// A statement that builds it with ND4J's classes, or else as a MapSchedule that is exact over the run.
std::string formatJavaCode(const Schedule& schedule, const TrainingRun& run, const Progress& progress = {});

}  // namespace gw
