#pragma once

#include <onnx/onnx_pb.h>

#include "core/base/progress.h"
#include "core/graph/model.h"
#include "core/onnx/external_data.h"

namespace gw {

/// Resolves names into ids and checks that the graphs are sound. It leaves `proto` emptied: what the model
/// does not represent stays behind in each record, and becomes that record's extras.
Model importModel(onnx::ModelProto& proto, ExternalDataReader& data, const Progress& progress);

}  // namespace gw
