#include "core/onnx/metadata.h"

#include "core/onnx/newer_fields.h"
#include "core/onnx/proto_export.h"

namespace gw {

Properties metadataOf(const Model& model) {
  onnx::ModelProto proto;
  proto.ParseFromString(model.header().extras);
  Properties properties{{"graph", model.graph().name},
                        {"domain", proto.domain()},
                        {"version", proto.model_version() == 0 ? "" : std::to_string(proto.model_version())},
                        {"description", proto.doc_string()}};
  std::erase_if(properties, [](const auto& property) { return property.second.empty(); });
  for (const onnx::StringStringEntryProto& entry : proto.metadata_props())
    properties.emplace_back(entry.key(), entry.value());
  return properties;
}

void setMetadata(Model& model, const std::string& key, const std::string& value) {
  onnx::ModelProto proto;
  exportHeader(model.header(), proto);
  auto& entries = *proto.mutable_metadata_props();
  const auto found = std::ranges::find(entries, key, &onnx::StringStringEntryProto::key);
  onnx::StringStringEntryProto& entry = found == entries.end() ? *entries.Add() : *found;
  entry.set_key(key);
  entry.set_value(value);
  model.editHeader().extras = proto.SerializeAsString();
}

Properties metadataOf(const Node& node) {
  if (node.extras.empty()) return {};
  onnx::NodeProto proto;
  proto.ParseFromString(node.extras);
  Properties properties;
  for (const std::string& bytes : newer_fields::all(proto, newer_fields::kNodeMetadata)) {
    onnx::StringStringEntryProto entry;
    if (entry.ParseFromString(bytes)) properties.emplace_back(entry.key(), entry.value());
  }
  return properties;
}

}  // namespace gw
