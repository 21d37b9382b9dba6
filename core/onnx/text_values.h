#pragma once

#include <onnx/onnx_pb.h>

#include "core/onnx/text_scanner.h"

/// The types and tensor literals of ONNX text.
namespace gw::onnx_text {

bool atType(TextScanner ahead);

/// `float[n,3]`, `float` for a scalar, `float[]` for any rank, `seq(...)`, `map(...)` and so on.
void readType(TextScanner& in, onnx::TypeProto& type);

/// `{1, 2}`, or `["location": "weights.data"]`.
void readTensorData(TextScanner& in, const onnx::TypeProto& type, onnx::TensorProto& tensor);

/// `["key": "value", ...]`
void readStringPairs(TextScanner& in,
                     google::protobuf::RepeatedPtrField<onnx::StringStringEntryProto>& pairs);

}  // namespace gw::onnx_text
