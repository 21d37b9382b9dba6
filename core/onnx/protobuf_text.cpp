#include "core/onnx/protobuf_text.h"

#include <array>

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include "core/base/error.h"

namespace gw {
namespace {

namespace pb = google::protobuf;

struct Addition {
  const char* message;
  const char* name;
  int number;
  std::string_view type;
  bool isRepeated = false;
};

/// What ONNX added from IR 9 to IR 13.
constexpr std::array<Addition, 28> kAdditions{
    {{"ModelProto", "configuration", 26, "DeviceConfigurationProto", true},
     {"GraphProto", "metadata_props", 16, "StringStringEntryProto", true},
     {"TensorProto", "metadata_props", 16, "StringStringEntryProto", true},
     {"ValueInfoProto", "metadata_props", 4, "StringStringEntryProto", true},
     {"NodeProto", "overload", 8, "string"},
     {"NodeProto", "metadata_props", 9, "StringStringEntryProto", true},
     {"NodeProto", "device_configurations", 10, "NodeDeviceConfigurationProto", true},
     {"FunctionProto", "attribute_proto", 11, "AttributeProto", true},
     {"FunctionProto", "value_info", 12, "ValueInfoProto", true},
     {"FunctionProto", "overload", 13, "string"},
     {"FunctionProto", "metadata_props", 14, "StringStringEntryProto", true},
     {"DeviceConfigurationProto", "name", 1, "string"},
     {"DeviceConfigurationProto", "num_devices", 2, "int32"},
     {"DeviceConfigurationProto", "device", 3, "string", true},
     {"NodeDeviceConfigurationProto", "configuration_id", 1, "string"},
     {"NodeDeviceConfigurationProto", "sharding_spec", 2, "ShardingSpecProto", true},
     {"NodeDeviceConfigurationProto", "pipeline_stage", 3, "int32"},
     {"ShardingSpecProto", "tensor_name", 1, "string"},
     {"ShardingSpecProto", "device", 2, "int64", true},
     {"ShardingSpecProto", "index_to_device_group_map", 3, "IntIntListEntryProto", true},
     {"ShardingSpecProto", "sharded_dim", 4, "ShardedDimProto", true},
     {"IntIntListEntryProto", "key", 1, "int64"},
     {"IntIntListEntryProto", "value", 2, "int64", true},
     {"ShardedDimProto", "axis", 1, "int64"},
     {"ShardedDimProto", "simple_sharding", 2, "SimpleShardedDimProto", true},
     {"SimpleShardedDimProto", "dim_value", 1, "int64"},
     {"SimpleShardedDimProto", "dim_param", 2, "string"},
     {"SimpleShardedDimProto", "num_shards", 3, "int64"}}};

class FirstError : public pb::io::ErrorCollector {
 public:
  void AddError(int line, int column, const std::string& message) override {
    if (text.empty()) text = fmt::format("line {}, column {}: {}", line + 1, column + 1, message);
  }
  std::string text;
};

pb::FileDescriptorProto schemaWithAdditions() {
  using Field = pb::FieldDescriptorProto;

  pb::FileDescriptorProto schema;
  onnx::ModelProto::descriptor()->file()->CopyTo(&schema);
  auto& messages = *schema.mutable_message_type();
  for (const Addition& added : kAdditions) {
    const auto known = std::find_if(messages.begin(), messages.end(),
                                    [&](const auto& one) { return one.name() == added.message; });
    pb::DescriptorProto& message = known == messages.end() ? *schema.add_message_type() : *known;
    message.set_name(added.message);
    if (std::any_of(message.field().begin(), message.field().end(),
                    [&](const Field& one) { return one.number() == added.number; }))
      continue;
    Field& field = *message.add_field();
    field.set_name(added.name);
    field.set_number(added.number);
    field.set_label(added.isRepeated ? Field::LABEL_REPEATED : Field::LABEL_OPTIONAL);
    if (added.type.ends_with("Proto")) {
      field.set_type_name(std::string(added.type));
    } else {
      field.set_type(added.type == "string" ? Field::TYPE_STRING : Field::TYPE_INT64);
    }
  }
  return schema;
}

}  // namespace

std::string binaryOfProtobufText(std::string_view text) {
  pb::DescriptorPool pool;
  const pb::Descriptor* type = pool.BuildFile(schemaWithAdditions())->FindMessageTypeByName("ModelProto");
  pb::DynamicMessageFactory factory(&pool);
  const std::unique_ptr<pb::Message> model(factory.GetPrototype(type)->New());
  FirstError error;
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(100);
  if (!parser.ParseFromString(std::string(text), model.get())) fail("{}", error.text);
  return model->SerializeAsString();
}

}  // namespace gw
