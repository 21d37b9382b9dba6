#include "core/onnx/proto_export.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "core/base/overloaded.h"
#include "core/graph/traversal.h"
#include "core/graph/unique_names.h"
#include "core/onnx/newer_fields.h"
#include "core/onnx/tensor_proto.h"

namespace gw {
namespace {

using NodeProtos = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

constexpr std::size_t kWithheldFromBytes = 16 << 10;

void restore(const Extras& extras, google::protobuf::Message& proto) {
  if (!extras.empty()) proto.ParseFromString(extras);
}

void exportType(const TensorType& type, onnx::TypeProto::Tensor& proto) {
  if (type.element != ElementType::Undefined) proto.set_elem_type(static_cast<int>(type.element));
  if (!type.shape) return proto.clear_shape();
  onnx::TensorShapeProto& shape = *proto.mutable_shape();
  // What the extras say about each axis holds only while the rank does.
  if (shape.dim_size() != std::ssize(*type.shape)) shape.clear_dim();
  for (int axis = 0; axis < std::ssize(*type.shape); ++axis) {
    const Dim& dim = (*type.shape)[axis];
    onnx::TensorShapeProto::Dimension& entry =
        axis < shape.dim_size() ? *shape.mutable_dim(axis) : *shape.add_dim();
    if (dim.number()) {
      entry.set_dim_value(*dim.number());
    } else if (dim.isKnown()) {
      entry.set_dim_param(dim.name().value_or(dim.toString()));
    }
  }
}

template <class Owner>
void exportOpsets(const std::vector<Opset>& opsets, Owner& owner) {
  for (const Opset& opset : opsets) {
    onnx::OperatorSetIdProto& proto = *owner.add_opset_import();
    restore(opset.extras, proto);
    if (!opset.domain.empty()) proto.set_domain(opset.domain);
    if (opset.version != 0) proto.set_version(opset.version);
  }
}

void exportHeader(const ModelHeader& header, onnx::ModelProto& proto) {
  restore(header.extras, proto);
  if (header.irVersion != 0) proto.set_ir_version(header.irVersion);
  if (!header.producerName.empty()) proto.set_producer_name(header.producerName);
  if (!header.producerVersion.empty()) proto.set_producer_version(header.producerVersion);
  if (!header.domain.empty()) proto.set_domain(header.domain);
  if (header.version != 0) proto.set_model_version(header.version);
  if (!header.description.empty()) proto.set_doc_string(header.description);
  exportOpsets(header.opsets, proto);
  for (const Property& property : header.properties) {
    onnx::StringStringEntryProto& entry = *proto.add_metadata_props();
    restore(property.extras, entry);
    if (!property.key.empty()) entry.set_key(property.key);
    if (!property.value.empty()) entry.set_value(property.value);
  }
  for (const Extras& section : header.trainingSections) restore(section, *proto.add_training_info());
}

/// A node says by name how each of its tensors is divided among devices. It may have come to read others.
void dropShardingOfOtherTensors(onnx::NodeProto& node) {
  using google::protobuf::UnknownField;
  using google::protobuf::UnknownFieldSet;
  const auto holds = [](const UnknownField& field, int number) {
    return field.number() == number && field.type() == UnknownField::TYPE_LENGTH_DELIMITED;
  };
  const auto dangles = [&](const UnknownField& sharding) {
    UnknownFieldSet fields;
    if (!holds(sharding, 2) || !fields.ParseFromString(sharding.length_delimited()) || fields.empty() ||
        !holds(fields.field(0), 1))
      return false;
    const std::string& name = fields.field(0).length_delimited();
    return std::count(node.input().begin(), node.input().end(), name) +
               std::count(node.output().begin(), node.output().end(), name) ==
           0;
  };
  for (int index = 0; index < node.unknown_fields().field_count(); ++index) {
    UnknownField& field = *node.mutable_unknown_fields()->mutable_field(index);
    UnknownFieldSet configuration;
    if (!holds(field, newer_fields::kNodeDevices) || !configuration.ParseFromString(field.length_delimited()))
      continue;
    for (int part = configuration.field_count(); part-- > 0;) {
      if (dangles(configuration.field(part))) configuration.DeleteSubrange(part, 1);
    }
    configuration.SerializeToString(field.mutable_length_delimited());
  }
}

class Exporter {
 public:
  Exporter(const Model& model, ExternalDataWriter& data) : model_(model), data_(data) {}

  WithheldData run(onnx::ModelProto& proto) {
    exportHeader(model_.header(), proto);
    exportGraph(Model::kMainGraph, *proto.mutable_graph());
    for (const Function& function : model_.functions()) {
      if (function.present) exportFunction(function, *proto.add_functions());
    }
    return std::move(withheld_);
  }

 private:
  const std::string& nameOf(ValueId id) const {
    static const std::string kAbsent;
    if (!id) return kAbsent;
    const auto renamed = renamed_.find(id);
    return renamed == renamed_.end() ? model_.value(id).name : renamed->second;
  }

  void exportPort(const Port& port, const std::string& name, onnx::ValueInfoProto& proto) const {
    restore(port.extras, proto);
    proto.set_name(name);
    if (port.declared.element != ElementType::Undefined || proto.type().has_tensor_type()) {
      exportType(port.declared, *proto.mutable_type()->mutable_tensor_type());
    }
  }

  void exportFunction(const Function& function, onnx::FunctionProto& proto) {
    restore(function.extras, proto);
    proto.set_name(function.name);
    if (!function.domain.empty()) proto.set_domain(function.domain);
    if (!function.overload.empty())
      newer_fields::add(proto, newer_fields::kFunctionOverload, function.overload);
    exportOpsets(function.opsets, proto);
    exportNodes(function.body, *proto.mutable_node());
    for (const Port& port : model_.graph(function.body).inputs) proto.add_input(nameOf(port.value));
    for (const Port& port : model_.graph(function.body).outputs) proto.add_output(nameOf(port.value));
    for (const Attribute& attribute : function.defaults) {
      onnx::AttributeProto entry;
      // Encoded at once, before the data file has a name.
      ExternalDataWriter embedded(ExternalDataWriter::Policy::EmbedAll);
      exportAttribute(attribute, entry, embedded);
      newer_fields::add(proto, newer_fields::kFunctionDefaults, entry.SerializeAsString());
    }
  }

  void exportGraph(GraphId id, onnx::GraphProto& proto) {
    const Graph& graph = model_.graph(id);
    restore(graph.extras, proto);
    if (!graph.name.empty()) proto.set_name(graph.name);
    exportNodes(id, *proto.mutable_node());
    for (const ValueId value : graph.values) {
      if (!model_.value(value).weight) continue;
      onnx::TensorProto& tensor = *proto.add_initializer();
      const std::optional<std::string_view> raw =
          exportWithoutRawData(*model_.value(value).weight, data_, tensor);
      if (raw && id == Model::kMainGraph && raw->size() >= kWithheldFromBytes) {
        withheld_.emplace(&tensor, *raw);
      } else if (raw) {
        tensor.mutable_raw_data()->assign(*raw);
      }
      tensor.set_name(nameOf(value));
    }
    for (const Port& port : inputsOf(id)) exportPort(port, nameOf(port.value), *proto.add_input());
    for (const Port& port : graph.outputs) exportPort(port, nameOf(port.value), *proto.add_output());
    for (const auto& [name, port] : graph.annotations) {
      if (!port.value || (model_.value(port.value).isDefined() && nameOf(port.value) == name)) {
        exportPort(port, name, *proto.add_value_info());
      }
    }
  }

  /// Before IR 4 the list also has to name every weight.
  std::vector<Port> inputsOf(GraphId id) const {
    const Graph& graph = model_.graph(id);
    std::vector<Port> ports = graph.inputs;
    if (model_.header().irVersion >= 4 || id != Model::kMainGraph) return ports;
    std::unordered_set<ValueId> listed;
    for (const auto& [index, port] : graph.listedWeights) {
      ports.insert(ports.begin() + static_cast<std::ptrdiff_t>(index), port);
      listed.insert(port.value);
    }
    std::erase_if(ports, [&](const Port& port) { return !model_.value(port.value).isDefined(); });
    for (const ValueId value : graph.values) {
      const StoredTensorPtr& weight = model_.value(value).weight;
      if (weight && !listed.contains(value)) {
        ports.push_back({value, {weight->tensor.type(), toDims(weight->tensor.shape())}});
      }
    }
    return ports;
  }

  void exportNodes(GraphId id, NodeProtos& protos) {
    visible_.emplace_back();
    for (const ValueId value : model_.graph(id).values) {
      if (model_.value(value).isDefined() && !model_.value(value).producer) makeVisible(value);
    }
    for (const NodeId node : sortedNodes(model_, id)) {
      exportNode(model_.node(node), *protos.Add());
      for (const ValueId output : model_.node(node).outputs) makeVisible(output);
    }
    visible_.pop_back();
  }

  void makeVisible(ValueId value) {
    if (value && model_.graphIdCount() > 1) visible_.back().emplace(nameOf(value), value);
  }

  /// Rewrites can bring an outer name into a subgraph that uses the same name for a value of its own.
  /// Names inside a subgraph mean nothing outside it, so the inner one yields.
  void renameShadowingValues(const Node& holder) {
    const std::vector<ValueId> captured = capturedValues(model_, holder);
    for (const GraphId subgraph : holder.subgraphs()) {
      for (const ValueId id : model_.graph(subgraph).values) {
        const Value& inner = model_.value(id);
        const bool clashes = inner.isDefined() && std::ranges::any_of(visible_, [&](const auto& scope) {
                               const auto outer = scope.find(inner.name);
                               return outer != scope.end() &&
                                      (inner.producer || std::ranges::binary_search(captured, outer->second));
                             });
        if (!clashes) continue;
        if (!freshNames_) freshNames_ = UniqueNames::ofValues(model_);
        renamed_[id] = freshNames_->take(inner.name);
      }
    }
  }

  void exportNode(const Node& node, onnx::NodeProto& proto) {
    restore(node.extras, proto);
    proto.set_op_type(node.opType);
    if (!node.name.empty()) proto.set_name(node.name);
    if (!node.domain.empty()) proto.set_domain(node.domain);
    if (!node.docString.empty()) proto.set_doc_string(node.docString);
    if (!node.overload.empty()) newer_fields::add(proto, newer_fields::kNodeOverload, node.overload);
    for (const ValueId input : node.inputs) proto.add_input(nameOf(input));
    for (const ValueId output : node.outputs) proto.add_output(nameOf(output));
    dropShardingOfOtherTensors(proto);
    renameShadowingValues(node);
    for (const Attribute& attribute : node.attributes)
      exportAttribute(attribute, *proto.add_attribute(), data_);
  }

  void exportAttribute(const Attribute& attribute, onnx::AttributeProto& proto, ExternalDataWriter& data) {
    using Proto = onnx::AttributeProto;
    restore(attribute.extras, proto);
    proto.set_name(attribute.name);
    if (!attribute.refersTo.empty()) proto.set_ref_attr_name(attribute.refersTo);
    std::visit(Overloaded{[](std::monostate) {},
                          [&](std::int64_t number) {
                            proto.set_type(Proto::INT);
                            proto.set_i(number);
                          },
                          [&](float number) {
                            proto.set_type(Proto::FLOAT);
                            proto.set_f(number);
                          },
                          [&](const std::string& text) {
                            proto.set_type(Proto::STRING);
                            proto.set_s(text);
                          },
                          [&](const Ints& numbers) {
                            proto.set_type(Proto::INTS);
                            proto.mutable_ints()->Add(numbers.begin(), numbers.end());
                          },
                          [&](const std::vector<float>& numbers) {
                            proto.set_type(Proto::FLOATS);
                            proto.mutable_floats()->Add(numbers.begin(), numbers.end());
                          },
                          [&](const std::vector<std::string>& texts) {
                            proto.set_type(Proto::STRINGS);
                            for (const std::string& text : texts) proto.add_strings(text);
                          },
                          [&](const StoredTensorPtr& tensor) {
                            proto.set_type(Proto::TENSOR);
                            exportTensor(*tensor, data, *proto.mutable_t());
                          },
                          [&](const std::vector<StoredTensorPtr>& tensors) {
                            proto.set_type(Proto::TENSORS);
                            for (const auto& tensor : tensors)
                              exportTensor(*tensor, data, *proto.add_tensors());
                          },
                          [&](GraphId graph) {
                            proto.set_type(Proto::GRAPH);
                            exportGraph(graph, *proto.mutable_g());
                          },
                          [&](const std::vector<GraphId>& graphs) {
                            proto.set_type(Proto::GRAPHS);
                            for (const GraphId graph : graphs) exportGraph(graph, *proto.add_graphs());
                          }},
               attribute.content);
  }

  const Model& model_;
  ExternalDataWriter& data_;
  /// For each graph being written, outermost first, the names defined so far.
  std::vector<std::unordered_map<std::string_view, ValueId>> visible_;
  std::unordered_map<ValueId, std::string> renamed_;
  std::optional<UniqueNames> freshNames_;
  WithheldData withheld_;
};

}  // namespace

WithheldData exportModel(const Model& model, ExternalDataWriter& data, onnx::ModelProto& proto) {
  return Exporter(model, data).run(proto);
}

}  // namespace gw
