#include <algorithm>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"
#include "core/ops/windows/window.h"
#include "core/tensor/narrow_types.h"

namespace gw {
namespace {

using namespace classes;

struct Granularity {
  std::int64_t axis;
  std::int64_t block;
};

/// A scale or a zero point as float32 that broadcasts against the input: per tensor, per axis or per block.
Tensor parameterOf(Execution& op, int input, Granularity granularity) {
  if (!op.has(input)) return Tensor::scalar(0.0F);
  const Tensor& x = op.input(0);
  const Tensor parameter = convert(op.input(input), ElementType::Float32);
  if (parameter.count() == 1) return parameter.reshaped({});
  const std::int64_t axis = normalizeAxis(granularity.axis, x.rank());
  const std::int64_t block = granularity.block;
  if (block <= 0 && parameter.count() != x.shape()[axis])
    fail("it has {} scales or zero points for an axis of size {}", parameter.count(), x.shape()[axis]);
  if (block <= 0) return alongAxis(parameter, axis, x.rank());
  Ints blocks(x.shape()[axis]);
  for (std::int64_t index = 0; index < std::ssize(blocks); ++index) blocks[index] = index / block;
  return Compose(op)("Gather", {parameter, Tensor::list(blocks)}, {{"axis", axis}});
}

/// The conversion that follows saturates.
Tensor quantized(const Compose& compose, const Tensor& x, const Tensor& scale, const Tensor& zero) {
  return compose(
      "Add", {compose("Round", {compose("Div", {x, convert(scale, x.type())})}), convert(zero, x.type())});
}

ElementType chosenType(const Call& op, ElementType fallback) {
  const std::int64_t chosen = op.integer("output_dtype");
  return chosen != 0 ? static_cast<ElementType>(chosen) : fallback;
}

Step quantize(const Preparation& node) {
  const Granularity granularity{node.integer("axis"), node.integer("block_size")};
  const bool saturates = node.flag("saturate");
  return [=](Execution& op) {
    const Compose compose(op);
    if (const ElementType type = op.outputType(); isNarrow(type) && !isPackedInteger(type)) {
      const Tensor scaled =
          compose("Div", {convert(op.input(0), ElementType::Float32), parameterOf(op, 1, granularity)});
      return narrowInto(compose("Add", {scaled, parameterOf(op, 2, granularity)}), op.output(), saturates);
    }
    compose.finish(0, quantized(compose, convert(op.input(0), ElementType::Float32),
                                parameterOf(op, 1, granularity), parameterOf(op, 2, granularity)));
  };
}

Step dequantize(const Preparation& node) {
  const Granularity granularity{node.integer("axis"), node.integer("block_size")};
  return [=](Execution& op) {
    const Compose compose(op);
    compose.finish(0, compose("Mul", {compose("Sub", {convert(op.input(0), ElementType::Float32),
                                                      parameterOf(op, 2, granularity)}),
                                      parameterOf(op, 1, granularity)}));
  };
}

void inferDynamicQuantize(Inference& op) {
  op.set(0, {ElementType::UInt8, op.facts(0).shape});
  op.set(1, {ElementType::Float32, Dims()});
  op.set(2, {ElementType::UInt8, Dims()});
}

void dynamicQuantize(Execution& op) {
  const Compose compose(op);
  float low = 0;
  float high = 0;
  for (const float value : op.input(0).values<float>()) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  const Tensor scale = Tensor::scalar(high == low ? 1 : (high - low) / 255);
  const Tensor zero = quantized(compose, Tensor::scalar(-low), scale, Tensor::scalar(0.0F));
  compose.finish(0, quantized(compose, op.input(0), scale, zero));
  compose.finish(1, scale);
  compose.finish(2, zero);
}

/// Where a quantized Conv or MatMul keeps its arguments; -1 for none.
struct IntegerLayer {
  const char* plainOperator;
  int b;
  int aZero;
  int bZero;
  int aScale = -1;
  int bScale = -1;

  bool isConv() const { return std::string_view(plainOperator) == "Conv"; }
};

void inferIntegerLayer(Inference& op, const IntegerLayer& layer) {
  Facts result = inferAs(layer.plainOperator, {op.facts(0), op.facts(layer.b)}, op.node().attributes);
  result.type = layer.aScale < 0 ? ElementType::Int32 : op.type(7);
  op.set(0, std::move(result));
}

/// In float64, which holds every such sum exactly.
Step integerLayer(const Preparation& node, const IntegerLayer& layer) {
  const std::vector<Attribute> attributes = node.node().attributes;
  return [=](Execution& op) {
    const Compose compose(op);
    const auto real = [&](int input) {
      return op.has(input) ? convert(op.input(input), ElementType::Float64) : Tensor::scalar(0.0);
    };
    const auto along = [&](int input, std::int64_t axis, std::int64_t rank) {
      const Tensor parameter = real(input);
      return parameter.rank() == 1 && parameter.count() > 1
                 ? alongAxis(parameter, axis, rank)
                 : (parameter.count() == 1 ? parameter.reshaped({}) : parameter);
    };
    const std::int64_t rank = op.input(0).rank();
    const Tensor a = compose("Sub", {real(0), along(layer.aZero, 0, 2)});
    const Tensor b = compose("Sub", {real(layer.b), along(layer.bZero, 0, layer.isConv() ? rank : 1)});
    const Tensor sums = compose(layer.plainOperator, {a, b, op.has(8) ? real(8) : Tensor()}, attributes);
    if (layer.aScale < 0) return compose.finish(0, sums);
    const Tensor scale =
        compose("Mul", {along(layer.aScale, 0, 2), along(layer.bScale, 0, layer.isConv() ? rank - 1 : 1)});
    compose.finish(0, quantized(compose, compose("Mul", {sums, scale}), along(6, 0, 2), along(7, 0, 2)));
  };
}

}  // namespace

void addQuantization(OperatorRegistry& ops) {
  const Family family{ops, {.bases = {&kQuantization}, .inputs = "x scale zero?"}};
  const std::vector<int> versions{10, 13, 19, 21, 23, 24, 25};
  family.add("QuantizeLinear", versions,
             {.attributes = "axis = 1 since 13, saturate = 1 since 19, block_size output_dtype = 0 since 21, "
                            "precision = 0 since 23",
              .shapeRule =
                  [](Inference& op) {
                    op.set(0,
                           {chosenType(op, op.has(2) ? op.type(2) : ElementType::UInt8), op.facts(0).shape});
                  },
              .kernel = quantize,
              .convertsInPlace = true});
  family.add("DequantizeLinear", versions,
             {.attributes = "axis = 1 since 13, block_size = 0 since 21, output_dtype = 0 since 23",
              .shapeRule = [](Inference& op) { op.set(0, {chosenType(op, op.type(1)), op.facts(0).shape}); },
              .kernel = dequantize,
              .convertsInPlace = true});
  family.add("DynamicQuantizeLinear", {11},
             {.inputs = "x", .shapeRule = inferDynamicQuantize, .kernel = dynamicQuantize});
  const auto addLayer = [&](std::string_view name, std::vector<int> own, IntegerLayer layer, FlopsRule cost) {
    family.add(name, std::move(own),
               {.inputs = layer.aScale < 0 ? "a b a_zero? b_zero?"
                                           : "a a_scale a_zero b b_scale b_zero scale zero bias?",
                .attributes = layer.isConv() ? kConvolutionAttributes : "",
                .shapeRule = [layer](Inference& op) { inferIntegerLayer(op, layer); },
                .flops = cost,
                .kernel = [layer](const Preparation& node) { return integerLayer(node, layer); }});
  };
  addLayer("ConvInteger", {10}, {"Conv", 1, 2, 3}, flops::convolution<1>);
  addLayer("MatMulInteger", {10}, {"MatMul", 1, 2, 3}, flops::matrixProduct);
  addLayer("QLinearConv", {10}, {"Conv", 3, 2, 5, 1, 4}, flops::convolution<3>);
  addLayer("QLinearMatMul", {10, 21}, {"MatMul", 3, 2, 5, 1, 4}, flops::matrixProduct);
}

}  // namespace gw
