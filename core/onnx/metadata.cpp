#include "core/onnx/metadata.h"

#include "core/onnx/newer_fields.h"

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
