#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/base/file_gate.h"
#include "core/base/progress.h"
#include "core/graph/model.h"

namespace gw {

/// Reads binary ONNX, ONNX text, protobuf text or TensorFlow Lite, whatever the extension. Errors name the
/// file and the cause.
Model loadModel(const std::filesystem::path& path, const Progress& progress = {});

/// Until the program ends, links to external data may lead there too.
void allowDataFolder(const std::filesystem::path& folder);
/// The same from memory, for a model without external data.
Model parseModel(std::string_view content);

/// Writes binary ONNX, and "PATH.data" if the model has external data or would pass protobuf's 2 GB.
/// Whatever interrupts it, the model at `path` is whole: the old one or the new one.
/// If another model in the folder reads that data file, it takes a numbered name and returns a sentence on
/// that.
std::string saveModel(const Model& model, const std::filesystem::path& path, const Progress& progress = {});

/// Binary ONNX with every weight inside.
std::string serializeModel(const Model& model);

/// These tell the gate of a model's files, external data included.
void declareReading(FileGate& gate, const Model& model, FileRole role = FileRole::Model);
void declareDataFiles(FileGate& gate, const Model& model);

/// Throws if an external data file was rewritten since the model was read, which leaves its weights wrong.
void requireDataUnchanged(const Model& model);

}  // namespace gw
