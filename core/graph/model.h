#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/graph/dim.h"
#include "core/graph/node.h"

namespace gw {

class MappedFile;

struct Use {
  NodeId node;
  std::int32_t inputIndex = 0;

  bool operator==(const Use&) const = default;
};

struct Value {
  std::string name;
  GraphId graph;
  NodeId producer;
  /// The initializer. On an input it is only a default, which the caller may replace.
  StoredTensorPtr weight;
  bool isInput = false;
  /// Named by a part of the file that is only passed through, so it must stay as it is.
  bool pinned = false;
  /// Includes readers inside subgraphs.
  std::vector<Use> uses;
  /// One entry for each output port that it feeds.
  std::vector<GraphId> outputOf;

  bool isConstant() const { return weight && !isInput; }
  bool isUsed() const { return !uses.empty() || !outputOf.empty() || pinned; }
  bool isDefined() const { return producer || weight || isInput || pinned; }
};

/// A value's element type and shape; either may be unknown.
struct TensorType {
  ElementType element = ElementType::Undefined;
  std::optional<Dims> shape;

  bool operator==(const TensorType&) const = default;

  /// "float32 batch×3", with "?" for what is unknown.
  std::string toString() const;
};

/// A graph's input or output, or a note on one of its values, as the file declares it.
struct Port {
  ValueId value;
  TensorType declared;
  Extras extras;
};

struct Annotation {
  /// Saved only while the value exists under this name. One that never named a value is always saved.
  std::string name;
  Port port;
};

/// What a graph says beside its nodes, ports and weights.
struct GraphNotes {
  std::string name;
  std::vector<Annotation> annotations;
  /// Before IR 4 weights had to be listed as inputs. Each entry has its index in that list.
  std::vector<std::pair<std::size_t, Port>> listedWeights;
  Extras extras;
};

enum class PortSide : std::uint8_t { Input, Output };

struct Graph : GraphNotes {
  /// The graph of the node that holds this one; empty for the main graph and for function bodies.
  GraphId parent;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  /// Every node and value that it ever had.
  std::vector<NodeId> nodes;
  std::vector<ValueId> values;

  const std::vector<Port>& ports(PortSide side) const { return side == PortSide::Input ? inputs : outputs; }
};

struct Opset {
  std::string domain;
  std::int64_t version = 0;
  Extras extras;
};

std::optional<std::int64_t> versionOf(const std::vector<Opset>& opsets, std::string_view domain);

struct Function {
  std::string name;
  std::string domain;
  std::string overload;
  GraphId body;
  std::vector<Opset> opsets;
  std::vector<Attribute> defaults;
  Extras extras;
  bool present = true;
};

/// The keys under which a model's metadata lists the names of its classes and of its features.
inline constexpr const char* kClassesKey = "classes";
inline constexpr const char* kFeaturesKey = "features";

struct Property {
  std::string key;
  std::string value;
  Extras extras;
};

struct ModelHeader {
  std::int64_t irVersion = 8;
  std::vector<Opset> opsets;
  std::string producerName;
  std::string producerVersion;
  std::string domain;
  std::int64_t version = 0;
  std::string description;
  std::vector<Property> properties;
  /// They refer to the graph by name, so a model that has any is not rewritten.
  std::vector<Extras> trainingSections;
  /// Empty unless it was read from a file.
  std::string sourcePath;
  /// The external data files that weights are mapped from.
  std::vector<std::shared_ptr<const MappedFile>> dataFiles;
  Extras extras;
};

/// All graphs of a model in flat tables. Ids and references stay valid as it grows, and are never reused.
/// Copies share their weights. Only an Editor can change it.
class Model {
 public:
  static constexpr GraphId kMainGraph{0};

  const ModelHeader& header() const { return header_; }
  const Node& node(NodeId id) const { return nodes_[id.index]; }
  const Value& value(ValueId id) const { return values_[id.index]; }
  const Graph& graph(GraphId id = kMainGraph) const { return graphs_[id.index]; }
  const std::vector<Function>& functions() const { return functions_; }
  /// Those of the main graph that have no default.
  std::vector<Port> requiredInputs() const;

  /// One past the largest id.
  std::size_t nodeIdCount() const { return nodes_.size(); }
  std::size_t valueIdCount() const { return values_.size(); }
  std::size_t graphIdCount() const { return graphs_.size(); }
  /// False for an id that only a rewritten copy of this model has.
  bool has(NodeId id) const { return id && id.index < std::ssize(nodes_); }
  bool has(ValueId id) const { return id && id.index < std::ssize(values_); }
  bool has(GraphId id) const { return id && id.index < std::ssize(graphs_); }

  /// The local function that a node calls, if any.
  const Function* calledFunction(const Node& node) const;

  /// The node's name, or failing that its first output's.
  const std::string& labelOf(NodeId id) const;

  /// "Conv '/layer1/Conv'", for messages.
  std::string describe(NodeId id) const;

 private:
  friend class Editor;

  ModelHeader header_;
  std::deque<Node> nodes_;
  std::deque<Value> values_;
  std::deque<Graph> graphs_{1};
  std::vector<Function> functions_;
  /// Function indices sorted by name, since dynamo exports hold thousands.
  std::vector<std::size_t> functionsByName_;
};

}  // namespace gw
