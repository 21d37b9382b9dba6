#pragma once

#include <string>
#include <vector>

#include "core/graph/unique_names.h"
#include "core/ops/fact_table.h"

namespace gw {

/// Appends nodes to a model's main graph, at its opset, and keeps the facts up to date.
class Tape {
 public:
  /// Nothing is inferred yet. The model must outlive it.
  explicit Tape(Model& model);

  Model& model() { return model_; }
  const Model& model() const { return model_; }
  FactTable& facts() { return facts_; }
  const FactTable& facts() const { return facts_; }
  std::int64_t opset() const { return opset_; }

  /// Throws unless every size is known.
  Shape shapeOf(ValueId value) const;

  /// New nodes are named "scope/Op".
  void setScope(std::string scope) { scope_ = std::move(scope); }

  /// Takes operators of the training domain by their plain names.
  ValueId add(const std::string& opType, std::vector<ValueId> inputs, std::vector<Attribute> attributes = {});
  std::vector<ValueId> addWithOutputs(int outputs, const std::string& opType, std::vector<ValueId> inputs,
                                      std::vector<Attribute> attributes = {});
  /// Puts a node in the place of one with the same first output.
  NodeId replace(NodeId old, Node replacement);

  ValueId newValue(const std::string& name);
  ValueId constant(Tensor tensor);
  ValueId real(double number) { return constant(Tensor::scalar(static_cast<float>(number))); }
  ValueId zerosShaped(const Shape& shape) { return expand(real(0), shape); }

  /// These add nothing where nothing would change.
  ValueId reshape(ValueId x, const Shape& shape);
  ValueId expand(ValueId x, const Shape& shape);
  /// Undoes a broadcast from that shape.
  ValueId sumTo(ValueId x, const Shape& shape);
  ValueId times(ValueId x, double factor);
  ValueId transpose(ValueId x, const Ints& permutation);
  ValueId slice(ValueId x, std::int64_t axis, std::int64_t start, std::int64_t end);
  /// `x` where the condition holds, and zero elsewhere.
  ValueId onlyWhere(ValueId condition, ValueId x) { return add("Where", {condition, x, real(0)}); }

 private:
  NodeId insert(Node node);

  Model& model_;
  FactTable facts_;
  UniqueNames valueNames_;
  UniqueNames nodeNames_;
  std::int64_t opset_;
  std::string scope_;
};

}  // namespace gw
