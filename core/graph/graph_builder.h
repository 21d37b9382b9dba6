#pragma once

#include <string>
#include <vector>

#include "core/graph/model.h"
#include "core/graph/unique_names.h"

namespace gw {

/// Builds a model's main graph node by node, named as PyTorch's exporter would: "/scope/Conv_output_0".
class GraphBuilder {
 public:
  GraphBuilder(const std::string& graphName, std::int64_t opset);

  /// Applies to the nodes added from now on.
  void setScope(std::string scope) { scope_ = std::move(scope); }

  ValueId input(const std::string& name, ElementType type, Dims shape);
  ValueId weight(const std::string& name, Tensor tensor);

  /// A Constant node.
  ValueId constant(Tensor tensor);

  /// A standard operator with one output.
  ValueId add(const std::string& opType, std::vector<ValueId> inputs, std::vector<Attribute> attributes = {});

  void output(ValueId value, const std::string& name, TensorType type);

  const Model& model() const { return model_; }

 private:
  Model model_;
  UniqueNames names_;
  std::string scope_;
};

}  // namespace gw
