#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/base/progress.h"
#include "core/graph/model.h"

namespace gw {

/// Reads binary ONNX, ONNX text or protobuf text, whatever the extension. Errors name the file and the cause.
Model loadModel(const std::filesystem::path& path, const Progress& progress = {});

/// The same from memory, for a model without external data.
Model parseModel(std::string_view content);

/// Writes binary ONNX, and "PATH.data" if the model has external data or would pass protobuf's 2 GB.
/// Whatever interrupts it, the model at `path` is whole: the old one or the new one.
void saveModel(const Model& model, const std::filesystem::path& path, const Progress& progress = {});

/// Binary ONNX with every weight inside.
std::string serializeModel(const Model& model);

/// Throws if an external data file was rewritten since the model was read, which leaves its weights wrong.
void requireDataUnchanged(const Model& model);

}  // namespace gw
