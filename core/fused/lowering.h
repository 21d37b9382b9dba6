#pragma once

#include <map>
#include <unordered_set>

#include "core/fused/program.h"
#include "core/ops/call.h"
#include "core/ops/integer_layers.h"
#include "core/tensor/npz.h"

namespace gw {

enum class ChannelOrder : std::uint8_t { Plain, Last };

struct LoweringOptions {
  int threads = 1;
  /// The elements of the inputs' defaults may change between runs, as a training graph's weights do.
  bool defaultsChange = false;
  Progress progress;
};

struct LoweredModel {
  FusedProgram program;
  /// Those that were given, by name.
  std::map<std::string, Slot> inputs;
  std::vector<Slot> outputs;
};

/// For inputs of those types and shapes. Throws for a model with control flow, functions, strings, or sizes
/// that depend on the data. The model must outlive the result.
LoweredModel lower(const Model& model, const NamedTensors& inputs, const LoweringOptions& options);

/// Takes a model's nodes in order. A rule turns one, perhaps with some of its readers, into steps; any other
/// keeps its own kernel.
class Lowering {
 public:
  /// False, having defined nothing, for a node that it does not cover.
  using Rule = bool(Lowering&, const Call& call);

  Lowering(const Model& of, FusedProgram& into, const LoweringOptions& options);

  void addInput(ValueId id, Slot slot) { define(id, ChannelOrder::Plain, slot); }
  void addNode(NodeId id);

  bool isDefined(ValueId id) const { return facts_[id.index].shape.has_value(); }
  ElementType typeOf(ValueId id) const { return facts_[id.index].type; }
  Shape shapeOf(ValueId id) const { return *toNumbers(*facts_[id.index].shape); }
  /// Floats with at least one element, of a rank within those bounds.
  bool isFloats(ValueId id, std::size_t leastRank, std::size_t mostRank) const;
  /// Whether it has channels last already, and that is another order than the plain one.
  bool prefersChannelsLast(ValueId id) const;
  /// Empty for no value. It adds the steps that bring the value into that layout.
  Slot slotOf(ValueId id, ChannelOrder layout = ChannelOrder::Plain);
  /// Null unless it is constant.
  const Tensor* constantOf(ValueId id);
  /// The producer, if that is of this type and has been put off until someone needs its result.
  const Node* pending(ValueId id, std::string_view opType) const;
  Attributes attributesOf(const Node& node) const { return {model, node}; }
  /// Null unless the present node begins one.
  const QuantizedLayer* quantizedLayer() const;
  /// The node that alone reads a value, if it has one result and is of this type.
  NodeId soleReader(ValueId id, std::string_view opType) const;

  /// Of the present node's first result.
  const Shape& resultShape() const { return results_.front(); }
  /// A new slot for a value of that plain shape.
  Slot addResult(ValueId id, const Shape& shape, ChannelOrder layout,
                 ElementType type = ElementType::Float32);
  /// The present node's steps do that node's work too.
  void absorb(NodeId id);
  void append(FusedProgram::Step step);
  /// How many threads are worth starting for that many multiplications.
  int threadsFor(std::int64_t work) const;

  const Model& model;
  FusedProgram& program;
  /// By input: the means and inverse deviations that a BatchNormalization found, for its gradient.
  std::map<std::pair<ValueId, float>, Slot> batchStatistics;

  /// A result that is `x` times a number of its channel, plus another, and then held within bounds.
  struct BoundedNorm {
    ValueId x;
    Slot factors;
    Slot bias;
    float low = 0;
    float high = 0;
  };
  /// By result. From these a gradient tells where a bound applied, without reading the result.
  std::map<ValueId, BoundedNorm> boundedNorms;

 private:
  void define(ValueId id, ChannelOrder layout, Slot slot);
  void settle(ValueId id);
  void lowerNow(NodeId id, bool mayWait);
  void keepKernel(const Node& node, const BoundOperator& op, const std::vector<Facts>& results);
  ChannelOrder layoutFor(const Node& node, const BoundOperator& op) const;
  Slot reordered(Slot from, const Shape& shape, ChannelOrder layout);

  LoweringOptions options_;
  std::vector<Facts> facts_;
  std::vector<std::array<Slot, 2>> slots_;
  std::unordered_set<NodeId> absorbed_;
  std::unordered_set<NodeId> pending_;
  std::unordered_map<NodeId, QuantizedLayer> quantized_;
  /// The present node comes first.
  std::vector<NodeId> covered_;
  std::vector<Shape> results_;
};

}  // namespace gw
