#include "core/onnx/tensor_proto.h"

#include <bit>
#include <cstring>

#include "core/base/error.h"

namespace gw {
namespace {

static_assert(std::endian::native == std::endian::little, "ONNX stores raw data in little-endian order");

using Storage = StoredTensor::Storage;

/// ONNX lists narrow elements in wider entries; the low `width` bytes of each entry are the data.
template <class Entries>
Tensor fromEntries(ElementType type, Shape shape, const Entries& entries, std::int64_t width) {
  const std::int64_t expected = byteCount(type, shape) / width;
  if (entries.size() != expected) {
    fail("lists {} values, but {} {} needs {}", entries.size(), nameOf(type), formatShape(shape), expected);
  }
  Tensor tensor = Tensor::allocate(type, std::move(shape));
  auto* target = static_cast<char*>(tensor.writableData());
  for (const auto& entry : entries) {
    std::memcpy(target, &entry, width);
    target += width;
  }
  return tensor;
}

Tensor fromTypedFields(const onnx::TensorProto& proto, ElementType type, Shape shape) {
  const int width = std::max(bitsOf(type) / 8, 1);
  switch (type) {
    case ElementType::String:
      if (proto.string_data_size() != elementCount(shape)) {
        fail("lists {} strings, but has the shape {}", proto.string_data_size(), formatShape(shape));
      }
      return Tensor::of<std::string>(std::move(shape),
                                     {proto.string_data().begin(), proto.string_data().end()});
    case ElementType::Float32:
    case ElementType::Complex64:
      return fromEntries(type, std::move(shape), proto.float_data(), sizeof(float));
    case ElementType::Float64:
    case ElementType::Complex128:
      return fromEntries(type, std::move(shape), proto.double_data(), sizeof(double));
    case ElementType::Int64:
      return fromEntries(type, std::move(shape), proto.int64_data(), width);
    case ElementType::UInt32:
    case ElementType::UInt64:
      return fromEntries(type, std::move(shape), proto.uint64_data(), width);
    default:
      if (bitsOf(type) == 0) return {type, std::move(shape), nullptr, {}};
      return fromEntries(type, std::move(shape), proto.int32_data(), width);
  }
}

void forgetExternalData(onnx::TensorProto& proto) {
  proto.clear_external_data();
  proto.clear_data_location();
}

}  // namespace

StoredTensorPtr importTensor(onnx::TensorProto& proto, ExternalDataReader& data) {
  if (proto.data_type() < 0) fail("has the invalid element type {}", proto.data_type());
  const auto type = static_cast<ElementType>(proto.data_type());
  Shape shape(proto.dims().begin(), proto.dims().end());
  StoredTensor stored;
  if (proto.data_location() == onnx::TensorProto::EXTERNAL) {
    stored = {data.read(proto), Storage::External};
    forgetExternalData(proto);
    proto.clear_raw_data();
  } else if (proto.has_raw_data() && type != ElementType::String) {
    const auto bytes = std::make_shared<const std::string>(std::move(*proto.mutable_raw_data()));
    stored = {Tensor(type, std::move(shape), bytes, *bytes), Storage::Raw};
    proto.clear_raw_data();
  } else {
    stored = {fromTypedFields(proto, type, std::move(shape)), Storage::Typed};
  }
  proto.clear_dims();
  proto.clear_data_type();
  stored.extras = proto.SerializeAsString();
  return std::make_shared<const StoredTensor>(std::move(stored));
}

void exportTensor(const StoredTensor& stored, ExternalDataWriter& data, onnx::TensorProto& proto) {
  const Tensor& tensor = stored.tensor;
  if (!stored.extras.empty()) proto.ParseFromString(stored.extras);
  proto.set_data_type(static_cast<int>(tensor.type()));
  proto.mutable_dims()->Add(tensor.shape().begin(), tensor.shape().end());
  if (stored.storage == Storage::Typed) return;
  if (tensor.type() == ElementType::String) {
    for (const std::string& text : tensor.values<std::string>()) proto.add_string_data(text);
  } else if (data.takes(stored)) {
    data.place(tensor, proto);
  } else {
    proto.mutable_raw_data()->assign(tensor.bytes());
  }
}

void embedExternalData(onnx::TensorProto& proto, ExternalDataReader& data) {
  if (proto.data_location() != onnx::TensorProto::EXTERNAL) return;
  proto.mutable_raw_data()->assign(data.read(proto).bytes());
  forgetExternalData(proto);
}

void embedExternalData(onnx::SparseTensorProto& proto, ExternalDataReader& data) {
  if (proto.has_values()) embedExternalData(*proto.mutable_values(), data);
  if (proto.has_indices()) embedExternalData(*proto.mutable_indices(), data);
}

}  // namespace gw
