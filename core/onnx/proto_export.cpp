#include "core/onnx/proto_export.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "core/base/overloaded.h"
#include "core/graph/traversal.h"
#include "core/graph/unique_names.h"
#include "core/onnx/tensor_proto.h"

namespace gw {
namespace {

using NodeProtos = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

void restore(const Extras& extras, google::protobuf::Message& proto) {
  if (!extras.empty()) proto.ParseFromString(extras);
}

void exportType(const TensorType& type, onnx::TypeProto::Tensor& proto) {
  proto.set_elem_type(static_cast<int>(type.element));
  if (!type.shape) return;
  onnx::TensorShapeProto& shape = *proto.mutable_shape();
  for (const Dim& dim : *type.shape) {
    onnx::TensorShapeProto::Dimension& entry = *shape.add_dim();
    if (dim.number()) {
      entry.set_dim_value(*dim.number());
    } else if (dim.isKnown()) {
      entry.set_dim_param(dim.name().value_or(dim.toString()));
    }
  }
}

class Exporter {
 public:
  Exporter(const Model& model, ExternalDataWriter& data) : model_(model), data_(data) {}

  void run(onnx::ModelProto& proto) {
    exportHeader(model_.header(), proto);
    exportGraph(Model::kMainGraph, *proto.mutable_graph());
    for (const Function& function : model_.functions()) {
      if (!function.present) continue;
      onnx::FunctionProto& entry = *proto.add_functions();
      restore(function.extras, entry);
      exportNodes(function.body, *entry.mutable_node());
    }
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
    if (port.extras.empty() && port.declared.element != ElementType::Undefined) {
      exportType(port.declared, *proto.mutable_type()->mutable_tensor_type());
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
      exportTensor(*model_.value(value).weight, data_, tensor);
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
    for (const ValueId input : node.inputs) proto.add_input(nameOf(input));
    for (const ValueId output : node.outputs) proto.add_output(nameOf(output));
    renameShadowingValues(node);
    for (const Attribute& attribute : node.attributes) exportAttribute(attribute, *proto.add_attribute());
  }

  void exportAttribute(const Attribute& attribute, onnx::AttributeProto& proto) {
    using Proto = onnx::AttributeProto;
    restore(attribute.extras, proto);
    proto.set_name(attribute.name);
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
                            exportTensor(*tensor, data_, *proto.mutable_t());
                          },
                          [&](const std::vector<StoredTensorPtr>& tensors) {
                            proto.set_type(Proto::TENSORS);
                            for (const auto& tensor : tensors)
                              exportTensor(*tensor, data_, *proto.add_tensors());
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
};

}  // namespace

void exportHeader(const ModelHeader& header, onnx::ModelProto& proto) {
  restore(header.extras, proto);
  if (!header.extras.empty()) return;
  proto.set_ir_version(header.irVersion);
  proto.set_producer_name(header.producer);
  for (const Opset& opset : header.opsets) {
    onnx::OperatorSetIdProto& entry = *proto.add_opset_import();
    entry.set_domain(opset.domain);
    entry.set_version(opset.version);
  }
}

void exportModel(const Model& model, ExternalDataWriter& data, onnx::ModelProto& proto) {
  Exporter(model, data).run(proto);
}

}  // namespace gw
