#pragma once

#include "core/base/progress.h"
#include "core/schedule/schedule_set.h"

namespace gw {

/// A module with `make_scheduler(optimizer)`, which needs nothing but PyTorch.
std::string formatPyTorchModule(const NamedSchedule& entry, const TrainingRun& run,
                                const Progress& progress = {});

/// Otherwise that module holds a map, which is exact over the run.
bool hasPythonCode(const NamedSchedule& entry);
/// Whether it cycles the momentum, and that module does not.
bool dropsMomentumInPython(const NamedSchedule& entry);

/// The call of its own library's constructor, or else of a MapSchedule's builder. `parseConstructorCall`
/// reads it.
std::string formatConstructorCall(const Schedule& schedule, const TrainingRun& run, Notes& notes,
                                  const Progress& progress = {});

/// Whether ND4J's constructors can build it as it is.
bool hasJavaCode(const Schedule& schedule);
/// A statement that builds it with ND4J's classes, or else as a MapSchedule that is exact over the run.
std::string formatJavaCode(const Schedule& schedule, const TrainingRun& run, const Progress& progress = {});

}  // namespace gw
