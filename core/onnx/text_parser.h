#pragma once

#include <string_view>

#include <onnx/onnx_pb.h>

namespace gw {

/// Reads ONNX's textual syntax. Errors give the line and column.
/// libonnx 1.12's parser rejects the node labels and quoted names that today's printer writes for every
/// exported model, and reads numbers by the user's locale.
void parseOnnxText(std::string_view text, onnx::ModelProto& model);

}  // namespace gw
