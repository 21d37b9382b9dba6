#include "core/onnx/metadata.h"

#include "core/onnx/newer_fields.h"

namespace gw {

Properties metadataOf(const Model& model) {
  const ModelHeader& header = model.header();
  Properties properties{{"graph", model.graph().name},
                        {"domain", header.domain},
                        {"version", header.version == 0 ? "" : std::to_string(header.version)},
                        {"description", header.description}};
  std::erase_if(properties, [](const auto& property) { return property.second.empty(); });
  for (const Property& entry : header.properties) properties.emplace_back(entry.key, entry.value);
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
