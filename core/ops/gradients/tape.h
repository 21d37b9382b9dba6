#pragma once

#include <string>
#include <vector>

#include "core/graph/builder.h"
#include "core/ops/fact_table.h"

namespace gw {

/// A builder that keeps the facts up to date, and takes operators of the training domain by their plain
/// names.
class Tape : public Builder {
 public:
  /// Nothing is inferred yet.
  explicit Tape(Editor& editor) : Builder(editor), facts_(editor.model()) {}

  FactTable& facts() { return facts_; }
  const FactTable& facts() const { return facts_; }

  /// Throws unless every size is known.
  Shape shapeOf(ValueId value) const;

  /// Puts a node in the place of one with the same first output.
  NodeId replace(NodeId old, Node replacement);
  /// Throws if the node cannot accept its inputs.
  NodeId infer(NodeId id);

  ValueId weight(const std::string& name, Tensor tensor) override;
  ValueId constant(Tensor tensor) { return Builder::constant("constant", std::move(tensor)); }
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
  NodeId insert(Node node) override;

  FactTable facts_;
};

}  // namespace gw
