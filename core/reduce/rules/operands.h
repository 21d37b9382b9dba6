#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "core/reduce/rewriter.h"

/// Questions about a node's operands that several rules ask.
namespace gw {

/// False if either is unknown.
bool areSame(const Dims* a, const Dims* b);

/// Whether broadcasting `operand` against `target` provably gives `target`.
bool fitsInto(const Dims* operand, const Dims* target);

/// The value that every element of a numeric constant has.
std::optional<double> uniformValue(const Rewriter& graph, ValueId id);

/// Whether it is a short integer tensor whose contents are followed symbolically.
bool holdsSizes(const Rewriter& graph, ValueId id);

/// The valid node of that class that produces the first input, if it is in the same graph.
NodeId nodeBefore(const Rewriter& graph, NodeId id, const OperatorClass& operatorClass);

/// The attribute "axis", counted from the front. Nothing if that takes a rank that is not known.
std::optional<std::int64_t> axisOf(const Rewriter& graph, const Node& node);

/// Rules that join siblings look at no more readers of one value than this, so that they stay linear.
inline constexpr std::size_t kMostSiblings = 64;

/// The valid nodes of one operator, in `id`'s graph, that have the same first input as `id`, itself included.
std::vector<NodeId> siblingsOf(const Rewriter& graph, NodeId id);

/// The bounds of a Clip or a Relu.
struct Bounds {
  /// For a bound that a Clip leaves out. ONNX makes that the largest finite value, so infinities are clipped.
  static constexpr double kDefault = std::numeric_limits<double>::max();

  double low;
  double high;
};
std::optional<Bounds> boundsOf(const Rewriter& graph, NodeId id);

/// A Pad that only adds a known constant, by known amounts.
struct ConstantPad {
  /// Before each axis, then after each.
  Ints amounts;
  double value;
};
std::optional<ConstantPad> constantPadOf(const Rewriter& graph, NodeId id);

/// A multiplication, division, addition or subtraction of one float tensor and a constant.
struct ConstantStep {
  ValueId operand;
  const Tensor* constant = nullptr;
  bool scales = false;
  /// Divides or subtracts.
  bool isInverse = false;

  /// The factors, or the addends.
  std::vector<double> amounts() const;
};
std::optional<ConstantStep> constantStepOf(const Rewriter& graph, NodeId id);

/// A near miss, if the model's opset does not have that operator yet.
std::optional<Outcome> waitForOpset(const Rewriter& graph, std::string_view opType);

/// Whether moving a factor past other arithmetic is far from taking float32 out of its range.
bool isModerate(double factor);

Tensor roundedTensor(const std::vector<double>& values, const Shape& shape, ElementType type);

/// Whether the type holds the number with full precision.
bool isNormalIn(ElementType type, double number);

}  // namespace gw
