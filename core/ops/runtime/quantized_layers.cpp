#include <numeric>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/runtime/runtime_family.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

/// `scale` is the input with the result's scale, and its zero point follows.
void finishQuantized(Execution& op, const Tensor& y, int scale) {
  const Compose compose(op);
  const auto real = [&](int input) {
    return op.has(input) ? convert(op.input(input), y.type()).reshaped({}) : Tensor();
  };
  compose.finish(0, compose.plus(compose("Round", {compose("Div", {y, real(scale)})}), real(scale + 1)));
}

/// An operator on dequantized operands, each of which has its scale and zero point after it.
struct QuantizedForm {
  const char* plainOperator;
  /// Empty for as many as there are after the result's scale and zero point.
  std::vector<int> operands;
  int resultScale;

  std::vector<int> operandsAmong(int inputs) const {
    std::vector<int> all = operands;
    for (int input = 2; operands.empty() && input < inputs; input += 3) all.push_back(input);
    return all;
  }
  bool hasCondition() const { return std::string_view(plainOperator) == "Where"; }
};

Ints channelsFirst(std::int64_t rank, bool isUndone) {
  Ints order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (rank > 2) std::rotate(order.begin() + 1, isUndone ? order.begin() + 2 : order.end() - 1, order.end());
  return order;
}

void inferQuantizedForm(Inference& op, const QuantizedForm& form) {
  const auto reorder = [&](Facts facts, bool isUndone) {
    if (facts.shape && op.flag("channels_last"))
      facts.shape = permuted(*facts.shape, channelsFirst(std::ssize(*facts.shape), isUndone));
    return facts;
  };
  std::vector<Facts> inputs;
  if (form.hasCondition()) inputs.push_back(op.facts(0));
  for (const int input : form.operandsAmong(op.inputCount()))
    inputs.push_back(reorder({op.type(input), op.facts(input).shape}, false));
  if (inputs.empty()) fail("it has nothing to join");
  if (op.find<Ints>("axes")) inputs.push_back(Facts::of(Tensor::list(op.list("axes"))));
  op.set(0, reorder(inferAs(form.plainOperator, inputs, op.node().attributes), true));
}

Step quantizedForm(const Preparation& node, const QuantizedForm& form) {
  const bool isChannelsLast = node.flag("channels_last");
  const Tensor axes = node.find<Ints>("axes") ? Tensor::list(node.list("axes")) : Tensor();
  return [=, attributes = node.node().attributes](Execution& op) {
    const auto reorder = [&](const Tensor& x, bool isUndone) {
      return isChannelsLast ? transposed(x, channelsFirst(x.rank(), isUndone)) : x;
    };
    std::vector<Tensor> inputs;
    if (form.hasCondition()) inputs.push_back(op.input(0));
    for (const int input : form.operandsAmong(op.inputCount()))
      inputs.push_back(reorder(dequantizedInput(op, input, input + 1, input + 2), false));
    if (isPresent(axes)) inputs.push_back(axes);
    finishQuantized(op, reorder(Compose(op)(form.plainOperator, inputs, attributes), true), form.resultScale);
  };
}

Step quantizedSoftmax(const Preparation& node) {
  const AxisSplit split = node.splitAtAxis();
  // Before opset 13 it took in all the later axes too.
  const Shape shape = node.integer("opset") < 13 ? Shape{split.outer, split.size * split.inner}
                                                 : Shape{split.outer, split.size, split.inner};
  return [=](Execution& op) {
    finishQuantized(
        op,
        Compose(op)("Softmax", {dequantizedInput(op, 0, 1, 2).reshaped(shape)}, {{"axis", std::int64_t{1}}}),
        3);
  };
}

void inferQuantizedGemm(Inference& op) {
  const ElementType type = op.has(8) ? op.type(8) : ElementType::Float32;
  op.set(0, {type, inferAs("Gemm", {op.facts(0), op.facts(3)}, op.node().attributes).shape});
}

/// In float64, which holds every such sum exactly.
Tensor centeredInput(Execution& op, const Tensor& values, int zero) {
  const Tensor real = convert(values, ElementType::Float64);
  return op.has(zero) ? Compose(op)("Sub", {real, convert(op.input(zero), ElementType::Float64)}) : real;
}

Step quantizedGemm(const Preparation& node) {
  return [alpha = node.real("alpha"), flipsA = node.flag("transA"),
          flipsB = node.flag("transB")](Execution& op) {
    const Compose compose(op);
    const auto operand = [&](int input, bool flips) {
      return centeredInput(op, flips ? transposed(op.input(input), {1, 0}) : op.input(input), input + 2);
    };
    const Tensor sums = compose.plus(compose("MatMul", {operand(0, flipsA), operand(3, flipsB)}),
                                     op.has(6) ? convert(op.input(6), ElementType::Float64) : Tensor());
    const Tensor y = compose(
        "Mul",
        {convert(sums, ElementType::Float32),
         compose("Mul", {compose("Mul", {compose.input(1), compose.input(4)}), Tensor::scalar(alpha)})});
    op.has(7) ? finishQuantized(op, y, 7) : compose.finish(0, y);
  };
}

void inferFloatProduct(Inference& op) {
  op.set(0, {op.type(2), inferAs("MatMul", {op.facts(0), op.facts(1)}).shape});
}

void integerProductToFloat(Execution& op) {
  const Compose compose(op);
  const Tensor sums =
      compose("MatMul", {centeredInput(op, op.input(0), 4), centeredInput(op, op.input(1), 5)});
  compose.finish(0, compose.plus(compose("Mul", {convert(sums, ElementType::Float32),
                                                 compose("Mul", {compose.input(2), compose.input(3)})}),
                                 compose.input(6)));
}

/// As it is after being quantized over its own range and back.
Tensor roundedDynamically(const Compose& compose, const Tensor& x) {
  return compose("DequantizeLinear", compose.withOutputs(3, "DynamicQuantizeLinear", {x}));
}

void dynamicProduct(Execution& op) {
  const Compose compose(op);
  compose.finish(0, compose.plus(compose("MatMul", {roundedDynamically(compose, compose.input(0)),
                                                    dequantizedInput(op, 1, 2, 3)}),
                                 compose.input(4)));
}

void inferDynamicLstm(Inference& op) {
  const Dims state{op.size(1, 0), op.size(0, 1), op.size(2, 1)};
  op.setShape(0, {op.size(0, 0), state[0], state[1], state[2]});
  for (const int output : {1, 2}) op.setShape(output, state);
}

/// The hidden state is quantized anew before each step, so the steps are taken one by one.
Step dynamicLstm(const Preparation& node) {
  if (node.has(4) || node.find<std::vector<std::string>>("activations"))
    failUnsupported("sequence lengths and other activations are not supported");
  Node forward = node.node();
  forward.removeAttribute("direction");
  return [isReversed = node.text("direction") == "reverse", attributes = forward.attributes](Execution& op) {
    const Compose compose(op);
    const Tensor x = roundedDynamically(compose, compose.input(0));
    const std::int64_t steps = x.shape()[0];
    std::array<std::vector<Tensor>, 3> results;
    for (std::int64_t direction = 0; direction < op.input(1).shape()[0]; ++direction) {
      const auto own = [&](int input) {
        return op.has(input) ? compose.slice(convert(op.input(input), ElementType::Float32), 0, direction,
                                             direction + 1)
                             : Tensor();
      };
      const auto weight = [&](int input, int scale) {
        return transposed(compose("Mul", {compose("Sub", {own(input), own(scale + 1)}), own(scale)}),
                          {0, 2, 1});
      };
      const Tensor ofInput = weight(1, 8);
      const Tensor ofState = weight(2, 10);
      std::vector state{Tensor(), own(5), own(6)};
      std::vector<Tensor> outputs(steps);
      for (std::int64_t step = 0; step < steps; ++step) {
        const std::int64_t at = isReversed || direction == 1 ? steps - 1 - step : step;
        const Tensor hidden = isPresent(state[1]) ? roundedDynamically(compose, state[1]) : Tensor();
        state = compose.withOutputs(
            3, "LSTM",
            {compose.slice(x, 0, at, at + 1), ofInput, ofState, own(3), {}, hidden, state[2], own(7)},
            attributes);
        outputs[at] = state[0];
      }
      state[0] = compose.concat(outputs, 0);
      for (const int output : {0, 1, 2}) results.at(output).push_back(state[output]);
    }
    for (const int output : {0, 1, 2})
      compose.finish(output, compose.concat(results.at(output), output == 0 ? 1 : 0));
  };
}

}  // namespace

void addQuantizedLayers(OperatorRegistry& ops) {
  const Family family = runtimeFamily(ops, classes::kQuantization);
  const auto add = [&](const char* name, const char* inputs, const char* attributes,
                       const QuantizedForm& form, FlopsRule cost = nullptr) {
    family.add(name, {1},
               {.inputs = inputs,
                .attributes = attributes,
                .shapeRule = [form](Inference& op) { inferQuantizedForm(op, form); },
                .flops = cost,
                .kernel = [form](const Preparation& node) { return quantizedForm(node, form); }});
  };
  const char* unary = "x x_scale x_zero? scale zero?";
  const char* binary = "a a_scale a_zero? b b_scale b_zero? scale zero?";
  add("QLinearAdd", binary, "", {"Add", {0, 3}, 6});
  add("QLinearMul", binary, "", {"Mul", {0, 3}, 6});
  add("QLinearSigmoid", unary, "", {"Sigmoid", {0}, 3});
  add("QLinearLeakyRelu", unary, "alpha = 0.01", {"LeakyRelu", {0}, 3});
  add("QLinearGlobalAveragePool", unary, "channels_last = 0", {"GlobalAveragePool", {0}, 3}, flops::perInput);
  add("QLinearAveragePool", unary,
      "kernel_shape: ints, pads strides: ints?, auto_pad = 'NOTSET', ceil_mode channels_last "
      "count_include_pad = 0",
      {"AveragePool", {0}, 3}, flops::pool);
  add("QLinearReduceMean", unary, "axes: ints, keepdims: int", {"ReduceMean", {0}, 3}, flops::perInput);
  add("QLinearConcat", "scale zero parts...", "axis: int", {"Concat", {}, 0});
  add("QLinearWhere", "condition a a_scale a_zero b b_scale b_zero scale zero", "", {"Where", {1, 4}, 7});
  family.add("QLinearSoftmax", {1},
             {.inputs = unary,
              .attributes = "axis = -1, opset: int",
              .shapeRule = sameShapeAsInput,
              .flops = flops::perResult<5>,
              .kernel = quantizedSoftmax});

  family.add("QGemm", {1},
             {.inputs = "a a_scale a_zero b b_scale b_zero c? scale? zero?",
              .attributes = "alpha = 1.0, transA transB = 0",
              .shapeRule = inferQuantizedGemm,
              .flops = [](const Workload& work) { return 2 * work.count() * work.resultSize(1); },
              .kernel = quantizedGemm});
  family.add("MatMulIntegerToFloat", {1},
             {.inputs = "a b a_scale b_scale a_zero? b_zero? bias?",
              .shapeRule = inferFloatProduct,
              .flops = flops::matrixProduct,
              .kernel = integerProductToFloat});
  family.add("DynamicQuantizeMatMul", {1},
             {.inputs = "a b b_scale b_zero? bias?",
              .shapeRule = inferFloatProduct,
              .flops = flops::matrixProduct,
              .kernel = dynamicProduct});
  family.add("DynamicQuantizeLSTM", {1},
             {.inputs = "x W R bias? lengths? hidden? memory? peepholes? W_scale W_zero R_scale R_zero",
              .attributes = "direction = 'forward', input_forget = 0, hidden_size: int?, clip: float?, "
                            "activations: strings?, activation_alpha activation_beta: floats?",
              .shapeRule = inferDynamicLstm,
              .flops =
                  [](const Workload& work) {
                    return 2 * work.size(0, 0) * work.size(0, 1) * (work.count(1) + work.count(2));
                  },
              .kernel = dynamicLstm});
  for (const char* name : {"QuantizeLinear", "DequantizeLinear"}) family.add(name, {1}, *ops.find("", name));
}

}  // namespace gw
