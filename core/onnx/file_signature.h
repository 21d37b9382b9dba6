#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gw {

enum class ModelEncoding : std::uint8_t { Binary, OnnxText, ProtobufText };

ModelEncoding encodingOf(std::string_view content);

/// Why content that protobuf rejected is not a model, worded to follow the file's name.
std::string explainUnreadable(std::string_view content);

}  // namespace gw
