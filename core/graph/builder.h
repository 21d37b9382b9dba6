#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/editor.h"

namespace gw {

/// A model by Graphwright with nothing in it.
Model emptyModel(const std::string& graphName, std::int64_t opset);

/// Adds nodes through an editor, and finds names for them and for their results.
class Builder {
 public:
  /// Appends to the main graph, with names as PyTorch's exporter gives them: "/scope/Conv_output_0".
  explicit Builder(Editor& editor) : editor_(editor) {}
  /// Builds in the place of a node. What it adds is named after that node and inherits its metadata.
  Builder(Editor& editor, NodeId pattern) : editor_(editor), pattern_(pattern) {}
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  virtual ~Builder() = default;

  Editor& editor() const { return editor_; }
  const Model& model() const { return editor_.model(); }
  /// The version of the standard operators.
  std::int64_t opset() const { return versionOf(model().header().opsets, "").value_or(0); }

  /// Applies to the nodes added from now on.
  void setScope(std::string scope) { scope_ = std::move(scope); }

  ValueId input(const std::string& name, ElementType type, Dims shape);
  void output(ValueId value, const std::string& name, TensorType type);

  virtual ValueId weight(const std::string& name, Tensor tensor);
  /// A weight that is named by what it is for.
  ValueId constant(std::string_view role, Tensor tensor);
  ValueId integers(std::string_view role, const Ints& numbers) {
    return constant(role, Tensor::list(numbers));
  }
  ValueId constantNode(Tensor tensor) { return add("Constant", {}, {{"value", store(std::move(tensor))}}); }

  /// A node without outputs, to be completed before it is added.
  Node draft(const std::string& opType, std::vector<ValueId> inputs,
             std::vector<Attribute> attributes = {}) const;

  std::vector<ValueId> addWithOutputs(int outputs, Node node);
  ValueId add(Node node) { return addWithOutputs(1, std::move(node)).front(); }
  ValueId add(const std::string& opType, std::vector<ValueId> inputs,
              std::vector<Attribute> attributes = {}) {
    return add(draft(opType, std::move(inputs), std::move(attributes)));
  }

 protected:
  NodeId pattern() const { return pattern_; }
  virtual NodeId insert(Node node) { return editor_.addNode(std::move(node), Naming::Exact); }

 private:
  GraphId graph() const { return pattern_ ? editor_.node(pattern_).graph : Model::kMainGraph; }

  Editor& editor_;
  NodeId pattern_;
  std::string scope_;
};

}  // namespace gw
