#pragma once

#include <string>
#include <vector>

#include <onnx/onnx_pb.h>

/// Fields that ONNX added after the protobuf classes in use. They arrive, and leave, as unknown fields.
namespace gw::newer_fields {

inline constexpr int kNodeOverload = 8;
inline constexpr int kNodeMetadata = 9;
inline constexpr int kNodeDevices = 10;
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

/// Removes the field, unless it is empty.
template <class Message>
std::string takeText(Message& message, int number) {
  const std::vector<std::string> found = all(message, number);
  if (found.empty() || found.back().empty()) return {};
  message.mutable_unknown_fields()->DeleteByNumber(number);
  return found.back();
}

/// In the order of the numbers, as protobuf writes the fields that it knows.
template <class Message>
void add(Message& message, int number, const std::string& bytes) {
  google::protobuf::UnknownFieldSet& fields = *message.mutable_unknown_fields();
  int place = fields.field_count();
  fields.AddLengthDelimited(number, bytes);
  for (; place > 0 && fields.field(place - 1).number() > number; --place)
    std::swap(*fields.mutable_field(place - 1), *fields.mutable_field(place));
}

}  // namespace gw::newer_fields
