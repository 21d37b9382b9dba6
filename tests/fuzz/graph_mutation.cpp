#include "tests/fuzz/graph_mutation.h"

#include <array>
#include <cmath>
#include <cstring>

#include <onnx/onnx_pb.h>

#include "core/base/random.h"

namespace gw::testing {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

class GraphMutator {
 public:
  explicit GraphMutator(std::uint64_t seed) : random_(seed) {}

  void mutate(onnx::ModelProto& model) {
    places_.clear();
    collect(*model.mutable_graph());
    for (onnx::FunctionProto& function : *model.mutable_functions()) collect(function);
    if (places_.empty() || below(30) == 0) {
      for (onnx::OperatorSetIdProto& opset : *model.mutable_opset_import()) opset.set_version(1 + below(24));
      return;
    }
    const auto [message, field] = places_[below(places_.size())];
    field->is_repeated() ? changeList(*message, field) : changeValue(*message, field);
  }

 private:
  int below(std::size_t count) {
    return static_cast<int>(random_.integer(0, static_cast<std::int64_t>(count) - 1));
  }

  void collect(Message& message) {
    const auto* reflection = message.GetReflection();
    std::vector<const FieldDescriptor*> fields;
    reflection->ListFields(message, &fields);
    for (const FieldDescriptor* field : fields) {
      const bool isMessage = field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE;
      // A changed name nearly always ends in the same error about a value that nothing defines.
      if (field->name() != "name" && (field->is_repeated() || !isMessage))
        places_.emplace_back(&message, field);
      if (isMessage && !field->is_repeated()) collect(*reflection->MutableMessage(&message, field));
      for (int index = 0; isMessage && field->is_repeated() && index < reflection->FieldSize(message, field);
           ++index)
        collect(*reflection->MutableRepeatedMessage(&message, field, index));
    }
  }

  std::int64_t integer() {
    constexpr std::array<std::int64_t, 8> kEdges{INT64_MAX,  INT64_MIN,  INT32_MAX,  INT32_MIN,
                                                 1LL << 32U, 1LL << 62U, -INT64_MAX, 1000};
    return below(4) == 0 ? kEdges.at(below(kEdges.size())) : below(12) - 4;
  }

  float real() {
    constexpr std::array<float, 9> kEdges{0, -1, 0.5F, 3, 1e-30F, 1e30F, -1e30F, INFINITY, NAN};
    return kEdges.at(below(kEdges.size()));
  }

  /// Another of the model's texts from a field of the same kind, such as a value's name, or none.
  std::string text(const FieldDescriptor* like) {
    for (int attempt = 0; attempt < 40; ++attempt) {
      const auto [message, field] = places_[below(places_.size())];
      const bool isResultForOperand =
          like->name() == "input" && field->name() == "output" && field->type() == like->type();
      if (field != like && !isResultForOperand) continue;
      const auto* reflection = message->GetReflection();
      return field->is_repeated() ? reflection->GetRepeatedString(
                                        *message, field, below(reflection->FieldSize(*message, field)))
                                  : reflection->GetString(*message, field);
    }
    return {};
  }

  std::string withElementChanged(std::string bytes) {
    const auto put = [&](auto value) {
      if (bytes.size() >= sizeof value)
        std::memcpy(bytes.data() + sizeof value * below(bytes.size() / sizeof value), &value, sizeof value);
    };
    below(3) == 0 ? put(real()) : put(integer());
    return bytes;
  }

  void changeValue(Message& message, const FieldDescriptor* field) {
    const auto* reflection = message.GetReflection();
    if (below(12) == 0) return reflection->ClearField(&message, field);
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT64:
        return reflection->SetInt64(&message, field, integer());
      case FieldDescriptor::CPPTYPE_INT32:
        return reflection->SetInt32(&message, field, below(24));
      case FieldDescriptor::CPPTYPE_FLOAT:
        return reflection->SetFloat(&message, field, real());
      case FieldDescriptor::CPPTYPE_STRING:
        return reflection->SetString(&message, field,
                                     field->name() == "raw_data"
                                         ? withElementChanged(reflection->GetString(message, field))
                                         : text(field));
      default:
        return;
    }
  }

  void changeList(Message& message, const FieldDescriptor* field) {
    const auto* reflection = message.GetReflection();
    const int size = reflection->FieldSize(message, field);
    const int index = below(size);
    const int move = below(6);
    if (move < 2) {
      reflection->SwapElements(&message, field, index, size - 1);
      if (move == 0) reflection->RemoveLast(&message, field);
      return;
    }
    const bool grows = move == 2;
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT64:
        return grows ? reflection->AddInt64(&message, field, integer())
                     : reflection->SetRepeatedInt64(&message, field, index, integer());
      case FieldDescriptor::CPPTYPE_FLOAT:
        return grows ? reflection->AddFloat(&message, field, real())
                     : reflection->SetRepeatedFloat(&message, field, index, real());
      case FieldDescriptor::CPPTYPE_STRING:
        return grows ? reflection->AddString(&message, field, text(field))
                     : reflection->SetRepeatedString(&message, field, index, text(field));
      case FieldDescriptor::CPPTYPE_MESSAGE:
        if (grows)
          reflection->AddMessage(&message, field)
              ->CopyFrom(reflection->GetRepeatedMessage(message, field, index));
        return;
      default:
        return;
    }
  }

  Random random_;
  std::vector<std::pair<Message*, const FieldDescriptor*>> places_;
};

}  // namespace

std::string mutateGraph(std::string_view model, std::uint64_t seed) {
  onnx::ModelProto proto;
  proto.ParseFromArray(model.data(), static_cast<int>(model.size()));
  GraphMutator mutator(seed);
  for (std::uint64_t count = 0; count <= seed % 2; ++count) mutator.mutate(proto);
  return proto.SerializeAsString();
}

}  // namespace gw::testing
