#pragma once

#include <string>
#include <string_view>

namespace gw {

/// A model in protobuf's text format as binary ONNX, also with the fields that are newer than the protobuf
/// classes.
std::string binaryOfProtobufText(std::string_view text);

}  // namespace gw
