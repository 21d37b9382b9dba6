#pragma once

#include "core/base/error.h"
#include "core/firmware/fields.h"
#include "core/ops/layer_steps.h"
#include "core/reduce/rewriter.h"

namespace gw::firmware {

/// The facts must fix every size. Throws an Unsupported error that names every operator that has no kernel.
Program lower(const Model& model, const FactTable& facts, const std::vector<NodeId>& order,
              const Progress& progress = {});

/// Adds calls and storages to a program.
class Assembler {
 public:
  /// Gives its bytes.
  static std::int64_t requireHoldable(ElementType type, const Shape& shape);
  /// Dense, with its axes in that order.
  View fresh(ElementType type, const Shape& shape, const Ints& order);

  /// The view itself if it is dense in that order, and otherwise a copy that is.
  View dense(const View& view, const Ints& order);
  View copied(const View& view, const Ints& order);
  void copy(const View& from, const View& to);
  /// The same elements in the order of their indices, under another shape.
  View reshaped(const View& view, const Shape& shape);

  /// `kernel` takes the parameters of the struct `parameters`.
  void call(std::string kernel, std::string parameters, std::vector<Field> fields,
            std::vector<Argument> arguments);

  /// A kernel from one dense input to a result in the same order.
  View elementwise(std::string kernel, std::string parameters, std::vector<Field> fields, const View& input,
                   ElementType type);
  /// The same for two inputs that are broadcast. It adds the field "loops".
  View combined(std::string kernel, std::string parameters, std::vector<Field> fields, const View& first,
                const View& second);
  /// For floats, with one of the kernels' functions of two.
  View combined(const char* function, const View& first, const View& second, Bounds bounds = {});
  /// With a result for each integer from -128 on.
  View lookedUp(const View& input, const std::vector<std::int8_t>& table);
  View quantized(const View& floats, const Quantization& how);
  View dequantized(const View& integers, const Quantization& how);
  /// Nothing is called if that changes no integer.
  View rescaled(const View& integers, const Quantization& from, const Quantization& to, Bounds bounds = {});

  Program program;
  /// What new calls and storages are for.
  NodeId node;
  ValueId value;
};

/// One step on its way to calls.
class Step {
 public:
  using Views = std::unordered_map<ValueId, View>;

  /// With `inIntegers`, its operands are read as they are held. Otherwise they are dequantized.
  Step(Assembler& into, const Model& model, const FactTable& facts, const LayerStep& step, const Views& views,
       bool inIntegers);

  /// Otherwise the step has no kernel in this form.
  static void require(bool holds, std::string_view otherwise) {
    if (!holds) failUnsupported("{}", otherwise);
  }

  bool has(std::size_t operand) const { return static_cast<bool>(node.input(operand)); }
  bool isStored(std::size_t operand) const { return step_.operands[operand].isStored; }
  View input(std::size_t operand);
  /// A stored operand as the node reads it, and the integers and scales that it comes from.
  Tensor stored(std::size_t operand) const { return storedValueOf(node.input(operand)); }
  Tensor storedValueOf(ValueId id) const;
  const Node* dequantizing(std::size_t operand) const;

  /// These are for integers, which are described as int8.
  Quantization quantizationOf(std::size_t operand) const;
  Quantization resultQuantization() const;

  Shape resultShape(std::size_t index = 0) const { return *toNumbers(*facts_.of(node.output(index)).shape); }
  Bounds boundsOf(const Node& clamp) const;
  /// Those of its activation, for a kernel that applies them itself.
  Bounds takeBounds() { return std::exchange(bounds_, {}); }

  /// The node's first result for another first input, with its other inputs stored.
  Tensor resultFor(const Tensor& first) const;

  /// Applies what is left of the activation, and the quantization. Integers may still be at the scale `from`.
  View finished(const View& result, std::optional<Quantization> from = std::nullopt);

  Assembler& code;
  const Node& node;
  const KnownCall call;
  const bool isInteger;

 private:
  const Model& model_;
  const FactTable& facts_;
  const LayerStep& step_;
  const Views& views_;
  Bounds bounds_;
};

/// Gives the step's results, finished.
using Lowerer = std::function<std::vector<View>(Step&)>;
/// By operator.
using Lowerers = std::map<std::string, Lowerer, std::less<>>;

void addLayers(Lowerers& lowerers);
void addPools(Lowerers& lowerers);
void addArithmetic(Lowerers& lowerers);
void addRows(Lowerers& lowerers);
void addMovement(Lowerers& lowerers);

/// One of uint8 as the int8 that firmware holds it as.
Quantization asInt8(Quantization how);
Tensor asHeld(const Tensor& constant);

/// For a Conv or a pool in one or two dimensions.
FwWindow windowOf(const Step& step, const Shape& input, const Ints& kernel);

}  // namespace gw::firmware
