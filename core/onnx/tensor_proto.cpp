#include "core/onnx/tensor_proto.h"

#include <bit>
#include <cstring>

#include "core/base/error.h"

namespace gw {
namespace {

static_assert(std::endian::native == std::endian::little, "ONNX stores raw data in little-endian order");

using Storage = StoredTensor::Storage;

/// Visits the list in which ONNX keeps numbers of a type, with how many low bytes of each entry are data.
template <class Visit>
auto visitEntries(onnx::TensorProto& proto, ElementType type, const Visit& visit) {
  const std::int64_t width = std::max(bitsOf(type) / 8, 1);
  switch (type) {
    case ElementType::Float32:
    case ElementType::Complex64:
      return visit(*proto.mutable_float_data(), sizeof(float));
    case ElementType::Float64:
    case ElementType::Complex128:
      return visit(*proto.mutable_double_data(), sizeof(double));
    case ElementType::Int64:
      return visit(*proto.mutable_int64_data(), width);
    case ElementType::UInt32:
    case ElementType::UInt64:
      return visit(*proto.mutable_uint64_data(), width);
    default:
      return visit(*proto.mutable_int32_data(), width);
  }
}

/// The list of a type that is too new to decode stays where it is.
Tensor takeTypedList(onnx::TensorProto& proto, ElementType type, Shape shape) {
  if (type == ElementType::String) {
    if (proto.string_data_size() != elementCount(shape))
      fail("lists {} strings, but has the shape {}", proto.string_data_size(), formatShape(shape));
    const std::vector<std::string> texts(proto.string_data().begin(), proto.string_data().end());
    proto.clear_string_data();
    return Tensor::of(std::move(shape), texts);
  }
  if (bitsOf(type) == 0) return {type, std::move(shape), nullptr, {}};
  return visitEntries(proto, type, [&](auto& entries, std::int64_t width) {
    const std::int64_t expected = byteCount(type, shape) / width;
    if (entries.size() != expected)
      fail("lists {} values, but {} {} needs {}", entries.size(), nameOf(type), formatShape(shape), expected);
    Tensor tensor = Tensor::allocate(type, shape);
    auto* target = static_cast<char*>(tensor.writableData());
    for (int index = 0; index < entries.size(); ++index)
      std::memcpy(target + index * width, &entries[index], width);
    entries.Clear();
    return tensor;
  });
}

void putTypedList(const Tensor& tensor, onnx::TensorProto& proto) {
  const bool isSigned = tensor.type() == ElementType::Int8 || tensor.type() == ElementType::Int16;
  visitEntries(proto, tensor.type(),
               [&]<class Entry>(google::protobuf::RepeatedField<Entry>& entries, std::int64_t width) {
                 for (std::string_view bytes = tensor.bytes(); !bytes.empty(); bytes.remove_prefix(width)) {
                   const bool isNegative = isSigned && static_cast<signed char>(bytes[width - 1]) < 0;
                   auto entry = static_cast<Entry>(isNegative ? -1 : 0);
                   bytes.copy(reinterpret_cast<char*>(&entry), width);
                   entries.Add(entry);
                 }
               });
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
    stored = {takeTypedList(proto, type, std::move(shape)), Storage::Typed};
  }
  proto.clear_dims();
  proto.clear_data_type();
  stored.extras = proto.SerializeAsString();
  return std::make_shared<const StoredTensor>(std::move(stored));
}

std::optional<std::string_view> exportWithoutRawData(const StoredTensor& stored, ExternalDataWriter& data,
                                                     onnx::TensorProto& proto) {
  const Tensor& tensor = stored.tensor;
  if (!stored.extras.empty()) proto.ParseFromString(stored.extras);
  proto.set_data_type(static_cast<int>(tensor.type()));
  proto.mutable_dims()->Add(tensor.shape().begin(), tensor.shape().end());

  if (tensor.type() == ElementType::String) {
    for (const std::string& text : tensor.values<std::string>()) proto.add_string_data(text);
  } else if (stored.storage == Storage::Typed) {
    putTypedList(tensor, proto);
  } else if (data.takes(stored)) {
    data.place(tensor, proto);
  } else {
    return tensor.bytes();
  }
  return std::nullopt;
}

void exportTensor(const StoredTensor& stored, ExternalDataWriter& data, onnx::TensorProto& proto) {
  if (const auto raw = exportWithoutRawData(stored, data, proto)) proto.mutable_raw_data()->assign(*raw);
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
