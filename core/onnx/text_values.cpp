#include "core/onnx/text_values.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/tensor/element_type.h"

namespace gw::onnx_text {
namespace {

constexpr int kMaxTypeDepth = 20;

int readElementType(TextScanner& in) {
  const std::optional<ElementType> type = elementTypeNamed(TextScanner(in).word());
  if (!type) in.failExpecting("an element type, such as float");
  in.word();
  return static_cast<int>(*type);
}

template <class TensorTypeProto>
void readTensorType(TextScanner& in, TensorTypeProto& type) {
  type.set_elem_type(readElementType(in));
  if (!in.accept('[')) {
    type.mutable_shape();
    return;
  }
  in.listUntil(']', [&] {
    onnx::TensorShapeProto::Dimension& dim = *type.mutable_shape()->add_dim();
    if (in.peek() == '"') return dim.set_dim_param(in.quoted());
    const std::string text(in.upTo(",]#"));
    if (text.empty()) in.failExpecting("a size");
    if (const std::optional<std::int64_t> size = parseInteger(text)) return dim.set_dim_value(*size);
    if (text != "?") dim.set_dim_param(text);
  });
}

bool isContainer(std::string_view word) {
  return word == "seq" || word == "optional" || word == "map" || word == "sparse_tensor";
}

void readNestedType(TextScanner& in, onnx::TypeProto& type, int depth) {
  if (!isContainer(TextScanner(in).word())) return readTensorType(in, *type.mutable_tensor_type());
  if (depth > kMaxTypeDepth) in.failHere(fmt::format("types nest more than {} deep", kMaxTypeDepth));
  const std::string_view container = in.word();
  in.expect('(');
  if (container == "seq") {
    readNestedType(in, *type.mutable_sequence_type()->mutable_elem_type(), depth + 1);
  } else if (container == "optional") {
    readNestedType(in, *type.mutable_optional_type()->mutable_elem_type(), depth + 1);
  } else if (container == "map") {
    type.mutable_map_type()->set_key_type(readElementType(in));
    in.expect(',');
    readNestedType(in, *type.mutable_map_type()->mutable_value_type(), depth + 1);
  } else {
    readTensorType(in, *type.mutable_sparse_tensor_type());
  }
  in.expect(')');
}

/// Narrow types are listed as integers: floats by their bits, and those below a byte packed.
std::int32_t readNarrowElement(TextScanner& in, ElementType type) {
  if (!isInteger(type) && in.atNumber() && !in.atInteger()) {
    in.failHere(fmt::format("ONNX text gives {} values as whole numbers holding their bits", nameOf(type)));
  }
  const std::int64_t number = in.integer();
  const std::int64_t range = std::int64_t{1} << std::max(bitsOf(type), 8);
  const bool isSigned = isInteger(type) && !isUnsigned(type);
  if (number < (isUnsigned(type) ? 0 : -range / 2) || number >= (isSigned ? range / 2 : range)) {
    in.failHere(fmt::format("{} does not fit in {}", number, nameOf(type)));
  }
  return static_cast<std::int32_t>(number);
}

void readElement(TextScanner& in, onnx::TensorProto& tensor) {
  switch (const auto type = static_cast<ElementType>(tensor.data_type())) {
    case ElementType::String:
      return tensor.add_string_data(in.quoted());
    case ElementType::Float32:
    case ElementType::Complex64:
      return tensor.add_float_data(static_cast<float>(in.real()));
    case ElementType::Float64:
    case ElementType::Complex128:
      return tensor.add_double_data(in.real());
    case ElementType::Int64:
      return tensor.add_int64_data(in.integer());
    case ElementType::UInt32:
    case ElementType::UInt64:
      return tensor.add_uint64_data(in.unsignedInteger());
    default:
      return tensor.add_int32_data(readNarrowElement(in, type));
  }
}

}  // namespace

bool atType(TextScanner ahead) {
  const std::string_view word = ahead.word();
  return isContainer(word) ? ahead.peek() == '(' : elementTypeNamed(word).has_value();
}

void readType(TextScanner& in, onnx::TypeProto& type) {
  readNestedType(in, type, 0);
}

void readTensorData(TextScanner& in, const onnx::TypeProto& type, onnx::TensorProto& tensor) {
  if (!type.tensor_type().has_shape()) in.failHere("a tensor with data needs a type with a shape");
  tensor.set_data_type(type.tensor_type().elem_type());
  for (const auto& dim : type.tensor_type().shape().dim()) {
    if (!dim.has_dim_value()) in.failHere("a tensor with data needs a number for each dimension");
    tensor.add_dims(dim.dim_value());
  }
  if (in.peek() == '.') in.failHere("the printer left this tensor's data out; open the binary model instead");
  if (in.peek() == '[') {
    tensor.set_data_location(onnx::TensorProto::EXTERNAL);
    return readStringPairs(in, *tensor.mutable_external_data());
  }
  in.expect('{');
  in.listUntil('}', [&] { readElement(in, tensor); });
}

void readStringPairs(TextScanner& in,
                     google::protobuf::RepeatedPtrField<onnx::StringStringEntryProto>& pairs) {
  in.expect('[');
  in.listUntil(']', [&] {
    onnx::StringStringEntryProto& pair = *pairs.Add();
    pair.set_key(in.quoted());
    in.expect(':');
    pair.set_value(in.quoted());
  });
}

}  // namespace gw::onnx_text
