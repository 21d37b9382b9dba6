#pragma once

#include <string_view>
#include <unordered_map>

#include <onnx/onnx_pb.h>

#include "core/graph/model.h"
#include "core/onnx/external_data.h"

namespace gw {

/// The raw data that large weights of the main graph were exported without. It lives as long as the model.
using WithheldData = std::unordered_map<const onnx::TensorProto*, std::string_view>;

/// Each record starts from its extras, so whatever no rewrite touched comes out as it was read.
WithheldData exportModel(const Model& model, ExternalDataWriter& data, onnx::ModelProto& proto);

}  // namespace gw
