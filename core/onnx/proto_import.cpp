#include "core/onnx/proto_import.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/editor.h"
#include "core/graph/statistics.h"
#include "core/graph/traversal.h"
#include "core/onnx/newer_fields.h"
#include "core/onnx/tensor_proto.h"

namespace gw {
namespace {

using NodeProtos = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

/// Moves a field out of its record. One that is set but empty stays in the extras, so that it is saved as
/// set.
template <class Proto, class Field>
auto take(Proto& proto, Field (Proto::*get)() const, void (Proto::*clear)()) {
  auto field = (proto.*get)();
  if (field != decltype(field){}) (proto.*clear)();
  return field;
}

Dim importDim(const onnx::TensorShapeProto::Dimension& proto) {
  if (proto.has_dim_value()) return proto.dim_value() >= 0 ? Dim(proto.dim_value()) : Dim();
  // Some exporters give every dynamic dimension the same placeholder, which does not make them equal.
  constexpr std::array<std::string_view, 7> kPlaceholders = {"?",   "*",       "-1",     "none",
                                                             "unk", "unknown", "dynamic"};
  if (std::ranges::count(kPlaceholders, lowerCase(proto.dim_param())) > 0) return {};
  return Dim::named(proto.dim_param());
}

/// An axis keeps an entry in the extras, for its denotation or the placeholder of its unknown size.
TensorType takeType(onnx::TypeProto::Tensor& proto) {
  using Proto = onnx::TypeProto::Tensor;
  TensorType type{static_cast<ElementType>(take(proto, &Proto::elem_type, &Proto::clear_elem_type))};
  if (!proto.has_shape()) return type;
  Dims dims;
  for (auto& dim : *proto.mutable_shape()->mutable_dim()) {
    if (dims.emplace_back(importDim(dim)).isKnown()) dim.clear_value();
  }
  type.shape = std::move(dims);
  return type;
}

Port importPort(onnx::ValueInfoProto& proto, ValueId value) {
  proto.clear_name();
  Port port{value};
  if (proto.type().has_tensor_type()) port.declared = takeType(*proto.mutable_type()->mutable_tensor_type());
  port.extras = proto.SerializeAsString();
  return port;
}

template <class Owner>
std::vector<Opset> takeOpsets(Owner& owner) {
  using Proto = onnx::OperatorSetIdProto;
  std::vector<Opset> opsets;
  for (Proto& proto : *owner.mutable_opset_import()) {
    opsets.push_back({take(proto, &Proto::domain, &Proto::clear_domain),
                      take(proto, &Proto::version, &Proto::clear_version), proto.SerializeAsString()});
  }
  owner.clear_opset_import();
  return opsets;
}

ModelHeader takeHeader(onnx::ModelProto& proto) {
  using Proto = onnx::ModelProto;
  using Entry = onnx::StringStringEntryProto;
  ModelHeader header{.irVersion = take(proto, &Proto::ir_version, &Proto::clear_ir_version),
                     .opsets = takeOpsets(proto),
                     .producerName = take(proto, &Proto::producer_name, &Proto::clear_producer_name),
                     .producerVersion = take(proto, &Proto::producer_version, &Proto::clear_producer_version),
                     .domain = take(proto, &Proto::domain, &Proto::clear_domain),
                     .version = take(proto, &Proto::model_version, &Proto::clear_model_version),
                     .description = take(proto, &Proto::doc_string, &Proto::clear_doc_string)};
  for (Entry& entry : *proto.mutable_metadata_props()) {
    header.properties.push_back({take(entry, &Entry::key, &Entry::clear_key),
                                 take(entry, &Entry::value, &Entry::clear_value), entry.SerializeAsString()});
  }
  proto.clear_metadata_props();
  return header;
}

/// The names visible in one graph.
class Scope {
 public:
  Scope(Editor& editor, GraphId graph, const Scope* outer) : editor_(editor), graph_(graph), outer_(outer) {}

  GraphId graph() const { return graph_; }

  ValueId define(const std::string& name) {
    if (name.empty()) fail("an input or a weight has no name");
    const ValueId value = editor_.addValue(graph_, name, Naming::Exact);
    if (!values_.emplace(editor_.value(value).name, value).second) fail("'{}' is defined twice", name);
    return value;
  }

  ValueId findHere(const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? ValueId() : found->second;
  }

  ValueId find(const std::string& name) const {
    const ValueId here = findHere(name);
    return here || !outer_ ? here : outer_->find(name);
  }

  ValueId requireOutput(const std::string& name) const {
    const ValueId value = find(name);
    if (!value) fail("nothing produces the output '{}'", name);
    return value;
  }

 private:
  Editor& editor_;
  GraphId graph_;
  const Scope* outer_;
  std::unordered_map<std::string_view, ValueId> values_;
};

class Importer {
 public:
  Importer(ExternalDataReader& data, const Progress& progress) : data_(data), progress_(progress) {}

  Model run(onnx::ModelProto& proto) {
    if (!proto.has_graph()) fail("holds no graph");
    if (proto.opset_import().empty()) fail("names no opset: it is truncated, or older than ONNX 1.0");
    ModelHeader header = takeHeader(proto);
    listsWeights_ = header.irVersion < 4;

    importGraph(*proto.mutable_graph(), Scope(editor_, Model::kMainGraph, nullptr));
    for (onnx::FunctionProto& function : *proto.mutable_functions()) {
      explainFailure([&] { return fmt::format("function '{}'", function.name()); },
                     [&] { importFunction(function); });
    }
    for (onnx::TrainingInfoProto& training : *proto.mutable_training_info()) {
      if (training.has_initialization()) embedWeights(*training.mutable_initialization());
      if (training.has_algorithm()) embedWeights(*training.mutable_algorithm());
      header.trainingSections.push_back(training.SerializeAsString());
    }
    proto.clear_training_info();
    proto.clear_graph();
    proto.clear_functions();
    header.extras = proto.SerializeAsString();
    header.sourcePath = data_.modelPath();
    header.dataFiles = data_.files();
    editor_.setHeader(std::move(header));

    // Both throw on cycles, which everything downstream may then rule out.
    for (std::size_t graph = 0; graph < model_.graphIdCount(); ++graph)
      sortedNodes(model_, GraphId::at(graph));
    if (!model_.functions().empty()) statisticsOf(model_);
    return std::move(model_);
  }

 private:
  void embedWeights(onnx::GraphProto& proto) {
    for (onnx::TensorProto& tensor : *proto.mutable_initializer()) embedExternalData(tensor, data_);
  }

  void importGraph(onnx::GraphProto& proto, Scope scope) {
    importWeights(proto, scope);
    GraphNotes notes{.name = take(proto, &onnx::GraphProto::name, &onnx::GraphProto::clear_name)};
    importInputs(proto, scope, notes);
    importNodes(*proto.mutable_node(), scope);
    for (onnx::ValueInfoProto& output : *proto.mutable_output()) {
      const ValueId value = scope.requireOutput(output.name());
      editor_.addPort(PortSide::Output, importPort(output, value), scope.graph());
    }
    for (onnx::ValueInfoProto& note : *proto.mutable_value_info()) {
      std::string name = note.name();
      const ValueId value = scope.find(name);
      notes.annotations.push_back({std::move(name), importPort(note, value)});
    }
    for (const onnx::TensorAnnotation& quantization : proto.quantization_annotation()) {
      pinIfDefined(scope, quantization.tensor_name());
      for (const auto& parameter : quantization.quant_parameter_tensor_names())
        pinIfDefined(scope, parameter.value());
    }

    proto.clear_initializer();
    proto.clear_input();
    proto.clear_node();
    proto.clear_output();
    proto.clear_value_info();
    notes.extras = proto.SerializeAsString();
    editor_.setNotes(scope.graph(), std::move(notes));
  }

  void pinIfDefined(const Scope& scope, const std::string& name) {
    if (const ValueId value = scope.find(name)) editor_.pin(value);
  }

  void importWeights(onnx::GraphProto& proto, Scope& scope) {
    for (onnx::TensorProto& tensor : *proto.mutable_initializer()) {
      progress_.throwIfCancelled();
      const ValueId value = scope.define(tensor.name());
      tensor.clear_name();
      editor_.setWeight(value,
                        explainFailure([&] { return fmt::format("weight '{}'", model_.value(value).name); },
                                       [&] { return importTensor(tensor, data_); }));
    }
    for (onnx::SparseTensorProto& sparse : *proto.mutable_sparse_initializer()) {
      embedExternalData(sparse, data_);
      editor_.pin(scope.define(sparse.values().name()));
    }
  }

  void importInputs(onnx::GraphProto& proto, Scope& scope, GraphNotes& notes) {
    const bool listsWeights = listsWeights_ && scope.graph() == Model::kMainGraph;
    for (int index = 0; index < proto.input_size(); ++index) {
      onnx::ValueInfoProto& input = *proto.mutable_input(index);
      const ValueId weight = scope.findHere(input.name());
      const bool hasDefault = weight && !model_.value(weight).isInput;
      Port port = importPort(input, hasDefault ? weight : scope.define(input.name()));
      if (hasDefault && listsWeights) {
        notes.listedWeights.emplace_back(index, std::move(port));
      } else {
        editor_.addPort(PortSide::Input, std::move(port), scope.graph());
      }
    }
  }

  void importNodes(NodeProtos& protos, Scope& scope) {
    // Every output first, since nodes may be stored in any order.
    for (const onnx::NodeProto& proto : protos) {
      for (const std::string& output : proto.output()) {
        if (!output.empty()) scope.define(output);
      }
    }
    std::int32_t position = 0;
    for (onnx::NodeProto& proto : protos) {
      progress_.throwIfCancelled();
      Node node{.opType = proto.op_type(),
                .name = take(proto, &onnx::NodeProto::name, &onnx::NodeProto::clear_name),
                .graph = scope.graph(),
                .position = position++};
      explainFailure(
          [&] {
            return node.name.empty() ? fmt::format("node {} ({})", node.position, node.opType)
                                     : fmt::format("{} '{}'", node.opType, node.name);
          },
          [&] { fillNode(proto, scope, node); });
      editor_.addNode(std::move(node), Naming::Exact);
    }
  }

  void fillNode(onnx::NodeProto& proto, const Scope& scope, Node& node) {
    for (const std::string& name : proto.input()) {
      if (!node.inputs.emplace_back(scope.find(name)) && !name.empty())
        fail("reads '{}', which nothing defines", name);
    }
    for (const std::string& name : proto.output()) node.outputs.push_back(scope.findHere(name));
    for (onnx::AttributeProto& attribute : *proto.mutable_attribute()) {
      node.attributes.push_back(importAttribute(attribute, &scope));
    }
    node.domain = take(proto, &onnx::NodeProto::domain, &onnx::NodeProto::clear_domain);
    node.docString = take(proto, &onnx::NodeProto::doc_string, &onnx::NodeProto::clear_doc_string);
    node.overload = newer_fields::takeText(proto, newer_fields::kNodeOverload);
    proto.clear_op_type();
    proto.clear_input();
    proto.clear_output();
    proto.clear_attribute();

    node.extras = proto.SerializeAsString();
  }

  GraphId importSubgraph(onnx::GraphProto& proto, const Scope& outer) {
    const GraphId graph = editor_.addGraph(outer.graph());
    importGraph(proto, Scope(editor_, graph, &outer));
    return graph;
  }

  /// Without a scope, graphs are left in the extras.
  Attribute importAttribute(onnx::AttributeProto& proto, const Scope* scope) {
    Attribute attribute{.name = proto.name(),
                        .refersTo = take(proto, &onnx::AttributeProto::ref_attr_name,
                                         &onnx::AttributeProto::clear_ref_attr_name)};
    proto.clear_name();
    if (attribute.refersTo.empty()) attribute.content = takeContent(proto, scope);
    if (scope && (proto.has_g() || proto.graphs_size() > 0)) {
      fail("the attribute '{}' holds a graph but has another type", attribute.name);
    }
    if (!std::holds_alternative<std::monostate>(attribute.content)) proto.clear_type();
    if (proto.has_sparse_tensor()) embedExternalData(*proto.mutable_sparse_tensor(), data_);
    attribute.extras = proto.SerializeAsString();
    return attribute;
  }

  Attribute::Content takeContent(onnx::AttributeProto& proto, const Scope* scope) {
    using Proto = onnx::AttributeProto;
    const auto taken = [&](Attribute::Content content, void (Proto::*clear)()) {
      (proto.*clear)();
      return content;
    };
    const auto eachOf = [](auto* protos, const auto& importOne) {
      std::vector<decltype(importOne(*protos->begin()))> all;
      for (auto& one : *protos) all.push_back(importOne(one));
      return all;
    };
    const auto tensor = [&](onnx::TensorProto& one) { return importTensor(one, data_); };
    const auto graph = [&](onnx::GraphProto& one) { return importSubgraph(one, *scope); };
    switch (proto.type()) {
      case Proto::INT:
        return taken(proto.i(), &Proto::clear_i);
      case Proto::FLOAT:
        return taken(proto.f(), &Proto::clear_f);
      case Proto::STRING:
        return taken(proto.s(), &Proto::clear_s);
      case Proto::INTS:
        return taken(Ints(proto.ints().begin(), proto.ints().end()), &Proto::clear_ints);
      case Proto::FLOATS:
        return taken(std::vector(proto.floats().begin(), proto.floats().end()), &Proto::clear_floats);
      case Proto::STRINGS:
        return taken(std::vector(proto.strings().begin(), proto.strings().end()), &Proto::clear_strings);
      case Proto::TENSOR:
        return taken(tensor(*proto.mutable_t()), &Proto::clear_t);
      case Proto::TENSORS:
        return taken(eachOf(proto.mutable_tensors(), tensor), &Proto::clear_tensors);
      case Proto::GRAPH:
        return scope ? taken(graph(*proto.mutable_g()), &Proto::clear_g) : std::monostate();
      case Proto::GRAPHS:
        return scope ? taken(eachOf(proto.mutable_graphs(), graph), &Proto::clear_graphs) : std::monostate();
      default:
        return {};
    }
  }

  void importFunction(onnx::FunctionProto& proto) {
    using Proto = onnx::FunctionProto;
    Function function{.name = proto.name(),
                      .domain = take(proto, &Proto::domain, &Proto::clear_domain),
                      .overload = newer_fields::takeText(proto, newer_fields::kFunctionOverload),
                      .body = editor_.addGraph({}),
                      .opsets = takeOpsets(proto)};
    if (model_.calledFunction(
            {.opType = function.name, .domain = function.domain, .overload = function.overload})) {
      fail("is defined twice");
    }
    Scope scope(editor_, function.body, nullptr);
    for (const std::string& name : proto.input())
      editor_.addPort(PortSide::Input, {scope.define(name)}, function.body);
    importNodes(*proto.mutable_node(), scope);
    for (const std::string& name : proto.output())
      editor_.addPort(PortSide::Output, {scope.requireOutput(name)}, function.body);
    for (const std::string& bytes : newer_fields::all(proto, newer_fields::kFunctionDefaults)) {
      onnx::AttributeProto attribute;
      if (!attribute.ParseFromString(bytes)) fail("has a damaged attribute default");
      function.defaults.push_back(importAttribute(attribute, nullptr));
    }
    proto.clear_name();
    proto.clear_input();
    proto.clear_output();
    proto.clear_node();
    proto.mutable_unknown_fields()->DeleteByNumber(newer_fields::kFunctionDefaults);
    function.extras = proto.SerializeAsString();
    editor_.setNotes(function.body, {.name = function.name});
    editor_.addFunction(std::move(function));
  }

  Model model_;
  Editor editor_{model_};
  bool listsWeights_ = false;
  ExternalDataReader& data_;
  const Progress& progress_;
};

}  // namespace

Model importModel(onnx::ModelProto& proto, ExternalDataReader& data, const Progress& progress) {
  return Importer(data, progress).run(proto);
}

}  // namespace gw
