#include "core/firmware/lowering.h"
#include "core/tensor/convert.h"

namespace gw::firmware {
namespace {

using FloatFormula = std::function<View(Step&, const View&)>;

View constantView(float number) {
  return View::of(Tensor::scalar(number));
}

/// On integers, any function of one input is a table of what the engine gives.
Lowerer functionOfOne(FloatFormula formula) {
  return [formula = std::move(formula)](Step& step) -> std::vector<View> {
    const View input = step.input(0);
    Step::require(step.isInteger || input.type == ElementType::Float32,
                  "it computes with integers that stand for no floats");
    if (!step.isInteger) return {step.finished(formula(step, input))};
    const Quantization from = step.quantizationOf(0);
    std::vector<float> numbers;
    for (std::int32_t integer = -128; integer < 128; ++integer)
      numbers.push_back(static_cast<float>(integer - from.zero) * from.scale);
    const Bounds bounds = step.takeBounds();
    const Quantization to = step.resultQuantization();
    std::vector<std::int8_t> table;
    for (const float result : toVector<float>(step.resultFor(Tensor::list(numbers))))
      table.push_back(
          static_cast<std::int8_t>(to.quantize(std::fmin(std::fmax(result, bounds.low), bounds.high))));
    return {step.code.lookedUp(input, table)};
  };
}

View mapped(Step& step, const View& input, const char* function) {
  return step.code.elementwise("fwMapF32", "FwMapF32", {{"count", cText(input.count())}, {"apply", function}},
                               input, ElementType::Float32);
}

View integerArithmetic(Step& step) {
  const auto [a, b, c] =
      std::tuple(step.quantizationOf(0), step.quantizationOf(1), step.resultQuantization());
  const bool isProduct = step.node.is("Mul");
  const double common = 2.0 * std::max(a.scale, b.scale);
  const FwScale scale = scaleOf(isProduct ? double{a.scale} * b.scale / c.scale : common / 0x1p20 / c.scale);
  Step::require(isProduct || scale.shift <= 0, "its result's scale is too fine for its inputs'");
  std::vector<Field> fields{{"firstZero", std::to_string(a.zero)}, {"secondZero", std::to_string(b.zero)}};
  if (!isProduct)
    fields.insert(fields.end(),
                  {{"firstScale", cText(scaleOf(a.scale / common))},
                   {"secondScale", cText(scaleOf((step.node.is("Sub") ? -b.scale : b.scale) / common))}});
  fields.insert(fields.end(), {{"scale", cText(scale)}, {"result", resultText(c, step.takeBounds())}});
  const View first = step.input(0);
  return step.code.combined(isProduct ? "fwMulS8" : "fwAddS8", "FwCombineS8", std::move(fields), first,
                            step.input(1));
}

/// Of any number of inputs, from the left.
Lowerer functionOfTwo(const char* function) {
  return [function](Step& step) -> std::vector<View> {
    if (step.isInteger) return {integerArithmetic(step)};
    View result = step.input(0);
    for (std::size_t operand = 1; operand < step.node.inputs.size(); ++operand) {
      const View next = step.input(operand);
      result = step.code.combined(function, result, next,
                                  operand + 1 == step.node.inputs.size() ? step.takeBounds() : Bounds());
    }
    return {step.finished(result)};
  };
}

std::vector<View> castToFloat(Step& step) {
  Step::require(step.call.integer("to") == static_cast<std::int64_t>(ElementType::Float32),
                "it gives another type than float32");
  const View input = step.input(0);
  return {input.type == ElementType::Float32
              ? input
              : step.code.dequantized(input, asInt8({.type = step.call.type(0)}))};
}

}  // namespace

void addArithmetic(Lowerers& lowerers) {
  for (const auto& [opType, function] : std::map<std::string, const char*>{{"Abs", "fabsf"},
                                                                           {"Ceil", "ceilf"},
                                                                           {"Cos", "cosf"},
                                                                           {"Erf", "erff"},
                                                                           {"Exp", "expf"},
                                                                           {"Floor", "floorf"},
                                                                           {"HardSwish", "fwHardSwish"},
                                                                           {"Log", "logf"},
                                                                           {"Mish", "fwMish"},
                                                                           {"Neg", "fwNegative"},
                                                                           {"Reciprocal", "fwReciprocal"},
                                                                           {"Round", "rintf"},
                                                                           {"Sigmoid", "fwSigmoid"},
                                                                           {"Sin", "sinf"},
                                                                           {"Softplus", "fwSoftplus"},
                                                                           {"Softsign", "fwSoftsign"},
                                                                           {"Sqrt", "sqrtf"},
                                                                           {"Tanh", "tanhf"}})
    lowerers[opType] =
        functionOfOne([function = function](Step& step, const View& x) { return mapped(step, x, function); });
  lowerers["Gelu"] = functionOfOne([](Step& step, const View& x) {
    return mapped(step, x, step.call.text("approximate") == "tanh" ? "fwGeluByTanh" : "fwGelu");
  });
  lowerers["Relu"] = lowerers["Clip"] = functionOfOne([](Step& step, const View& x) {
    const Bounds bounds = step.boundsOf(step.node);
    return step.code.combined("fwLarger", x, constantView(bounds.low), bounds);
  });
  lowerers["LeakyRelu"] = functionOfOne([](Step& step, const View& x) {
    return step.code.combined("fwLeaky", x, constantView(step.call.real("alpha")));
  });
  lowerers["Elu"] = functionOfOne([](Step& step, const View& x) {
    return step.code.combined("fwElu", x, constantView(step.call.real("alpha")));
  });
  lowerers["Selu"] = functionOfOne([](Step& step, const View& x) {
    return step.code.combined("fwTimes",
                              step.code.combined("fwElu", x, constantView(step.call.real("alpha"))),
                              constantView(step.call.real("gamma")));
  });
  lowerers["HardSigmoid"] = functionOfOne([](Step& step, const View& x) {
    return step.code.combined("fwSum",
                              step.code.combined("fwTimes", x, constantView(step.call.real("alpha"))),
                              constantView(step.call.real("beta")), {0, 1});
  });
  for (const auto& [opType, function] : std::map<std::string, const char*>{{"Add", "fwSum"},
                                                                           {"Sum", "fwSum"},
                                                                           {"Sub", "fwDifference"},
                                                                           {"Mul", "fwTimes"},
                                                                           {"Div", "fwRatio"},
                                                                           {"Max", "fwLarger"},
                                                                           {"Min", "fwSmaller"},
                                                                           {"Pow", "powf"},
                                                                           {"PRelu", "fwLeaky"}})
    lowerers[opType] = functionOfTwo(function);

  lowerers["Cast"] = castToFloat;
  lowerers["QuantizeLinear"] = [](Step& step) -> std::vector<View> {
    const View input = step.input(0);
    return {step.isInteger ? step.finished(input, step.quantizationOf(0))
                           : step.code.quantized(input, step.resultQuantization())};
  };
  lowerers["DequantizeLinear"] = [](Step& step) {
    return std::vector{step.code.dequantized(step.input(0), step.quantizationOf(0))};
  };
}

}  // namespace gw::firmware
