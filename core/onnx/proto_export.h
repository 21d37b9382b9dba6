#pragma once

#include <onnx/onnx_pb.h>

#include "core/graph/model.h"
#include "core/onnx/external_data.h"

namespace gw {

/// Each record starts from its extras, so whatever no rewrite touched comes out as it was read.
void exportModel(const Model& model, ExternalDataWriter& data, onnx::ModelProto& proto);

}  // namespace gw
