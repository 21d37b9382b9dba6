#pragma once

#include "app/training_arguments.h"

namespace gw {

/// Says how it goes on standard error. A checkpoint of another run that would be replaced is kept beside it.
/// SIGINT and SIGTERM end the program once there is a checkpoint, if need be beside `output`.
RunReadings runToEnd(const RunStart& start, const TrainingArguments& given,
                     const std::filesystem::path& output);

}  // namespace gw
