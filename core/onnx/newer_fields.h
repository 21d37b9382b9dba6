#pragma once

#include <string>
#include <vector>

#include <onnx/onnx_pb.h>

/// Fields that ONNX added after the protobuf classes in use. They arrive, and leave, as unknown fields.
namespace gw::newer_fields {

inline constexpr int kNodeOverload = 8;
inline constexpr int kNodeMetadata = 9;
inline constexpr int kFunctionDefaults = 11;
inline constexpr int kFunctionValueInfo = 12;
inline constexpr int kFunctionOverload = 13;

template <class Message>
std::vector<std::string> all(const Message& message, int number) {
  std::vector<std::string> found;
  const google::protobuf::UnknownFieldSet& fields = message.unknown_fields();
  for (int index = 0; index < fields.field_count(); ++index) {
    const google::protobuf::UnknownField& field = fields.field(index);
    if (field.number() == number && field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) {
      found.push_back(field.length_delimited());
    }
  }
  return found;
}

template <class Message>
std::string text(const Message& message, int number) {
  const std::vector<std::string> found = all(message, number);
  return found.empty() ? std::string() : found.back();
}

template <class Message>
void add(Message& message, int number, const std::string& bytes) {
  message.mutable_unknown_fields()->AddLengthDelimited(number, bytes);
}

}  // namespace gw::newer_fields
