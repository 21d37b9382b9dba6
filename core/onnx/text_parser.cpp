#include "core/onnx/text_parser.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/onnx/newer_fields.h"
#include "core/onnx/text_values.h"

namespace gw {
namespace {

using namespace onnx_text;
using Attribute = onnx::AttributeProto;
template <class Message>
using List = google::protobuf::RepeatedPtrField<Message>;

// As deep as protobuf reads binary models, so that whatever opens can be saved and opened again.
constexpr int kMaxGraphDepth = 30;

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) {}

  void readModel(onnx::ModelProto& model) {
    readHeader([&](std::string_view key) { readModelField(key, model); });
    if (!model.has_ir_version()) in_.failHere("the header gives no ir_version");
    readGraph(*model.mutable_graph());
    while (in_.peek() != '\0') readFunction(*model.add_functions());
  }

 private:
  template <class ReadField>
  void readHeader(const ReadField& readField) {
    in_.expect('<');
    in_.listUntil('>', [&] {
      const std::string key = in_.name();
      in_.expect(':');
      readField(key);
    });
  }

  void readModelField(std::string_view key, onnx::ModelProto& model) {
    if (key == "ir_version") return model.set_ir_version(in_.integer());
    if (key == "producer_name") return model.set_producer_name(in_.quoted());
    if (key == "producer_version") return model.set_producer_version(in_.quoted());
    if (key == "model_version") return model.set_model_version(in_.integer());
    if (key == "metadata_props") return readStringPairs(in_, *model.mutable_metadata_props());
    readCommonField(key, model);
  }

  template <class ModelOrFunction>
  void readCommonField(std::string_view key, ModelOrFunction& proto) {
    if (key == "domain") return proto.set_domain(in_.quoted());
    if (key == "doc_string") return proto.set_doc_string(in_.quoted());
    if (key != "opset_import") in_.failHere(fmt::format("'{}' is not a header field", key));
    in_.expect('[');
    in_.listUntil(']', [&] {
      onnx::OperatorSetIdProto& opset = *proto.add_opset_import();
      opset.set_domain(in_.quoted());
      in_.expect(':');
      opset.set_version(in_.integer());
    });
  }

  onnx::ValueInfoProto readValueInfo() {
    onnx::ValueInfoProto info;
    if (atType(in_)) readType(in_, *info.mutable_type());
    info.set_name(in_.name());
    return info;
  }

  /// Reads "= data" after a value, if it is there.
  bool readInitializer(const onnx::ValueInfoProto& info, onnx::GraphProto& graph) {
    if (!in_.accept('=')) return false;
    onnx::TensorProto& tensor = *graph.add_initializer();
    tensor.set_name(info.name());
    readTensorData(in_, info.type(), tensor);
    return true;
  }

  void expectArrow() {
    if (!in_.accept('=') || !in_.accept('>')) in_.failExpecting("'=>'");
  }

  void readGraph(onnx::GraphProto& graph) {
    if (++depth_ > kMaxGraphDepth)
      in_.failHere(fmt::format("subgraphs nest more than {} deep", kMaxGraphDepth));
    graph.set_name(in_.name());
    if (in_.accept('('))
      in_.listUntil(')', [&] { readInitializer(*graph.add_input() = readValueInfo(), graph); });
    expectArrow();
    in_.expect('(');
    in_.listUntil(')', [&] { *graph.add_output() = readValueInfo(); });
    if (in_.accept('<')) {
      in_.listUntil('>', [&] {
        const onnx::ValueInfoProto info = readValueInfo();
        if (!readInitializer(info, graph)) *graph.add_value_info() = info;
      });
    }
    readNodes(*graph.mutable_node());
    --depth_;
  }

  void readFunction(onnx::FunctionProto& function) {
    std::string overload;
    readHeader([&](std::string_view key) {
      if (key != "overload") return readCommonField(key, function);
      overload = in_.quoted();
    });
    function.set_name(in_.name());
    if (in_.accept('<')) in_.listUntil('>', [&] { readFunctionAttribute(function); });
    const auto readNoted = [&] {
      const onnx::ValueInfoProto info = readValueInfo();
      if (info.has_type())
        newer_fields::add(function, newer_fields::kFunctionValueInfo, info.SerializeAsString());
      return info.name();
    };
    in_.expect('(');
    in_.listUntil(')', [&] { function.add_input(readNoted()); });
    expectArrow();
    in_.expect('(');
    in_.listUntil(')', [&] { function.add_output(readNoted()); });
    if (in_.accept('<')) in_.listUntil('>', readNoted);
    readNodes(*function.mutable_node());
    if (!overload.empty()) newer_fields::add(function, newer_fields::kFunctionOverload, overload);
  }

  void readFunctionAttribute(onnx::FunctionProto& function) {
    TextScanner ahead = in_;
    ahead.name();
    if (ahead.peek() != ':' && ahead.peek() != '=') return function.add_attribute(in_.name());
    Attribute attribute;
    readAttribute(attribute);
    newer_fields::add(function, newer_fields::kFunctionDefaults, attribute.SerializeAsString());
  }

  void readNodes(List<onnx::NodeProto>& nodes) {
    in_.expect('{');
    while (!in_.accept('}')) readNode(*nodes.Add());
  }

  /// An empty place in the list is an absent optional value.
  void readNames(List<std::string>& names, char close) {
    if (in_.accept(close)) return;
    do {
      names.Add(in_.optionalName());
    } while (in_.accept(','));
    in_.expect(close);
  }

  void readNode(onnx::NodeProto& node) {
    if (in_.accept('[')) {
      node.set_name(in_.peek() == '"' ? in_.quoted() : std::string(in_.upTo("]")));
      in_.expect(']');
    }
    readNames(*node.mutable_output(), '=');
    std::vector<std::string> path{in_.name()};
    while (in_.accept('.')) path.push_back(in_.name());
    node.set_op_type(path.back());
    path.pop_back();
    if (!path.empty()) node.set_domain(join(path, "."));
    if (in_.accept(':')) newer_fields::add(node, newer_fields::kNodeOverload, in_.name());
    readAttributes(node);
    in_.expect('(');
    readNames(*node.mutable_input(), ')');
    readAttributes(node);
  }

  void readAttributes(onnx::NodeProto& node) {
    if (in_.accept('<')) in_.listUntil('>', [&] { readAttribute(*node.add_attribute()); });
  }

  void readAttribute(Attribute& attribute) {
    attribute.set_name(in_.name());
    if (in_.accept(':')) attribute.set_type(readAttributeType());
    in_.expect('=');
    if (in_.accept('@')) return attribute.set_ref_attr_name(in_.name());
    if (!attribute.has_type()) attribute.set_type(guessAttributeType());
    const auto each = [&](const auto& item) {
      in_.expect('[');
      in_.listUntil(']', item);
    };
    switch (attribute.type()) {
      case Attribute::INT:
        return attribute.set_i(in_.integer());
      case Attribute::FLOAT:
        return attribute.set_f(static_cast<float>(in_.real()));
      case Attribute::STRING:
        return attribute.set_s(in_.quoted());
      case Attribute::TENSOR:
        return readTensor(*attribute.mutable_t());
      case Attribute::GRAPH:
        return readGraph(*attribute.mutable_g());
      case Attribute::TYPE_PROTO:
        return readType(in_, *attribute.mutable_tp());
      case Attribute::INTS:
        return each([&] { attribute.add_ints(in_.integer()); });
      case Attribute::FLOATS:
        return each([&] { attribute.add_floats(static_cast<float>(in_.real())); });
      case Attribute::STRINGS:
        return each([&] { attribute.add_strings(in_.quoted()); });
      case Attribute::TENSORS:
        return each([&] { readTensor(*attribute.add_tensors()); });
      case Attribute::GRAPHS:
        return each([&] { readGraph(*attribute.add_graphs()); });
      case Attribute::TYPE_PROTOS:
        return each([&] { readType(in_, *attribute.add_type_protos()); });
      default:
        in_.failHere("ONNX text cannot hold a sparse tensor");
    }
  }

  Attribute::AttributeType readAttributeType() {
    const std::string_view word = TextScanner(in_).word();
    for (int type = Attribute::FLOAT; type <= Attribute::AttributeType_MAX; ++type) {
      if (lowerCase(Attribute::AttributeType_Name(type)) != word) continue;
      in_.word();
      return static_cast<Attribute::AttributeType>(type);
    }
    in_.failExpecting("an attribute type, such as ints");
  }

  Attribute::AttributeType guessAttributeType() const {
    TextScanner ahead = in_;
    const bool isList = ahead.accept('[');
    if (ahead.peek() == ']') ahead.failHere("an empty list needs a type, as in 'axes: ints = []'");
    if (ahead.peek() == '"') return isList ? Attribute::STRINGS : Attribute::STRING;
    if (ahead.atNumber()) {
      while (ahead.atInteger()) {
        ahead.integer();
        if (!isList) return Attribute::INT;
        if (!ahead.accept(',') || ahead.peek() == ']') return Attribute::INTS;
      }
      return isList ? Attribute::FLOATS : Attribute::FLOAT;
    }
    if (!atType(ahead)) return isList ? Attribute::GRAPHS : Attribute::GRAPH;
    onnx::TypeProto type;
    readType(ahead, type);
    if (ahead.peek() == ',' || ahead.peek() == '>' || ahead.peek() == ']') {
      return isList ? Attribute::TYPE_PROTOS : Attribute::TYPE_PROTO;
    }
    return isList ? Attribute::TENSORS : Attribute::TENSOR;
  }

  void readTensor(onnx::TensorProto& tensor) {
    onnx::TypeProto type;
    readType(in_, type);
    if (const std::string name = in_.optionalName(); !name.empty()) tensor.set_name(name);
    in_.accept('=');
    readTensorData(in_, type, tensor);
  }

  TextScanner in_;
  int depth_ = 0;
};

}  // namespace

void parseOnnxText(std::string_view text, onnx::ModelProto& model) {
  Parser(text).readModel(model);
}

}  // namespace gw
