#pragma once

#include "core/base/progress.h"
#include "core/graph/model.h"

namespace gw {

/// The domain of the operators that have no translation.
inline constexpr const char* kTfliteDomain = "tflite";

inline constexpr const char* kTfliteProducer = "TensorFlow Lite";

/// A TensorFlow Lite file as standard ONNX operators. Every tensor keeps its name, type and layout, so each
/// layer stands between Transposes that the reducer removes.
Model importTflite(std::string_view content, const Progress& progress = {});

}  // namespace gw
