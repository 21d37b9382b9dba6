#pragma once

#include "core/stages/memory_study.h"

namespace gw {

/// Whether the name ends in .json, .csv, .h or .onnx.
bool isPlanFile(const std::filesystem::path& path);
/// In the format that the name's ending says; .onnx is the model with its nodes in the planned order.
/// Returns what `saveModel` has to say.
std::string exportPlan(const MappedPlan& planned, const ArenaRun& run, const std::filesystem::path& path,
                       const Progress& progress = {});

}  // namespace gw
