#include "core/firmware/lowering.h"
#include "core/tensor/convert.h"

namespace gw::firmware {
namespace {

/// A kernel that works on rows, each of which holds the axes from `first` to just before `end`.
View alongRows(Step& step, const View& input, std::int64_t first, std::int64_t end, const std::string& name,
               std::vector<Field> fields) {
  Step::require(step.isInteger || input.type == ElementType::Float32,
                "it computes with integers that stand for no floats");
  Ints order = input.order();
  std::ranges::stable_partition(order, [&](std::int64_t axis) { return axis < first || axis >= end; });
  const std::int64_t width = elementCount(std::span(input.shape).subspan(first, end - first));
  fields.insert(fields.begin(), {{"rows", cText(input.count() / width)}, {"width", cText(width)}});
  const View from = step.code.dense(input, order);
  View to = step.code.fresh(input.type, input.shape, order);
  step.code.call("fw" + name, "Fw" + name, std::move(fields),
                 {{from, Argument::Use::Reads, fwRowLead()}, {to, Argument::Use::Writes}});
  return to;
}

std::vector<View> softmax(Step& step) {
  const View input = step.input(0);
  const std::int64_t axis = step.call.axis(input.rank());
  const std::int64_t end = step.call.opset() < 13 ? input.rank() : axis + 1;
  if (!step.isInteger)
    return {step.finished(alongRows(step, input, axis, end, "SoftmaxF32",
                                    {{"takesLogarithm", step.node.is("Softmax") ? "0" : "1"}}))};
  std::vector<std::int32_t> table(256);
  const double unit = step.quantizationOf(0).scale;
  for (std::size_t distance = 0; distance < table.size(); ++distance)
    table[distance] =
        static_cast<std::int32_t>(std::lround(0x1p30 * std::exp(-unit * static_cast<double>(distance))));
  const Quantization to = step.resultQuantization();
  const FwScale scale = scaleOf(0x1p-30 / to.scale);
  Step::require(scale.shift < 0, "its result's scale is too fine");
  return {alongRows(step, input, axis, end, "SoftmaxS8",
                    {arrayField("table", Tensor::list(table)),
                     {"scale", cText(scale)},
                     {"result", resultText(to, step.takeBounds())}})};
}

View normalized(Step& step, const View& input, std::int64_t first) {
  return alongRows(step, input, first, input.rank(), "NormF32",
                   {{"centers", step.node.is("RMSNormalization") ? "0" : "1"},
                    {"epsilon", cText(step.call.real("epsilon"))}});
}

/// With a shape, the scale and the bias are taken to have that.
View withScaleAndBias(Step& step, View result, const std::optional<Shape>& shape = std::nullopt) {
  for (const auto& [operand, function] : {std::pair(1, "fwTimes"), {2, "fwSum"}}) {
    if (step.has(operand))
      result = step.code.combined(
          function, result, shape ? step.code.reshaped(step.input(operand), *shape) : step.input(operand));
  }
  return result;
}

Shape byChannel(const View& image, std::int64_t channels) {
  Shape shape(image.rank() - 1, 1);
  shape[0] = channels;
  return shape;
}

std::vector<View> groupNorm(Step& step) {
  const View input = step.input(0);
  const std::int64_t groups = step.call.valueOr("num_groups", input.shape[1]);
  const View rows = normalized(
      step, step.code.reshaped(input, {input.shape[0], groups, input.count() / input.shape[0] / groups}), 2);
  // Until opset 21 a group shares one scale.
  if (step.call.size(1, 0).is(groups))
    return {step.code.reshaped(withScaleAndBias(step, rows, Shape{groups, 1}), input.shape)};
  return {withScaleAndBias(step, step.code.reshaped(rows, input.shape), byChannel(input, input.shape[1]))};
}

std::vector<View> batchNorm(Step& step) {
  const View input = step.input(0);
  Step::require(
      !step.call.flag("training_mode") && input.rank() > 1 && step.stored(1).count() == input.shape[1],
      "it trains, or has statistics for each pixel");
  std::vector<float> scales = toVector<float>(step.stored(1));
  std::vector<float> biases = toVector<float>(step.stored(2));
  const std::vector<float> means = toVector<float>(step.stored(3));
  const std::vector<float> variances = toVector<float>(step.stored(4));
  for (std::size_t channel = 0; channel < scales.size(); ++channel) {
    scales[channel] /= std::sqrt(variances[channel] + step.call.real("epsilon"));
    biases[channel] -= means[channel] * scales[channel];
  }
  const Shape shape = byChannel(input, input.shape[1]);
  return {step.code.combined("fwSum",
                             step.code.combined("fwTimes", input, View::of(Tensor::of(shape, scales))),
                             View::of(Tensor::of(shape, biases)))};
}

}  // namespace

void addRows(Lowerers& lowerers) {
  lowerers["Softmax"] = lowerers["LogSoftmax"] = softmax;
  lowerers["LayerNormalization"] = lowerers["RMSNormalization"] = [](Step& step) {
    const View input = step.input(0);
    return std::vector{withScaleAndBias(step, normalized(step, input, step.call.axis(input.rank())))};
  };
  lowerers["InstanceNormalization"] = lowerers["GroupNormalization"] = groupNorm;
  lowerers["BatchNormalization"] = batchNorm;
}

}  // namespace gw::firmware
