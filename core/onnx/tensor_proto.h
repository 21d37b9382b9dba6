#pragma once

#include <onnx/onnx_pb.h>

#include "core/graph/node.h"
#include "core/onnx/external_data.h"

namespace gw {

/// Takes the data out of `proto` rather than copying it.
StoredTensorPtr importTensor(onnx::TensorProto& proto, ExternalDataReader& data);

void exportTensor(const StoredTensor& stored, ExternalDataWriter& data, onnx::TensorProto& proto);
/// The same, but returns what belongs in `raw_data` rather than copying it there.
std::optional<std::string_view> exportWithoutRawData(const StoredTensor& stored, ExternalDataWriter& data,
                                                     onnx::TensorProto& proto);

/// Pulls external data into a tensor that is only passed through, so that it outlives the old data file.
void embedExternalData(onnx::TensorProto& proto, ExternalDataReader& data);
void embedExternalData(onnx::SparseTensorProto& proto, ExternalDataReader& data);

}  // namespace gw
