#include <numeric>

#include "core/base/checked_math.h"
#include "core/firmware/lowering.h"
#include "core/ops/windows/window.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

namespace gw::firmware {
namespace {

/// A layer's weights by filter, with each filter's taps and then its channels.
struct Filters {
  Tensor weights;
  std::vector<double> biases;
  /// For integers, one for each filter.
  std::vector<double> scales;

  std::int64_t count() const { return weights.shape().front(); }
  std::int64_t depth() const { return weights.count() / count(); }
};

/// `arrange` brings the stored weights into that form. Their scales must go along `axis`.
Filters filtersOf(const Step& step, std::int64_t axis, const std::function<Tensor(const Tensor&)>& arrange) {
  Step::require(step.isStored(1) && (!step.has(2) || step.isStored(2)), "its weights are computed");
  Filters filters;
  if (step.isInteger) {
    const Node& dequantize = *step.dequantizing(1);
    const Tensor integers = step.storedValueOf(dequantize.input(0));
    filters.scales = toVector<double>(step.storedValueOf(dequantize.input(1)));
    const Tensor zeros =
        dequantize.input(2) ? step.storedValueOf(dequantize.input(2)) : gw::zeros(integers.type(), {});
    const auto* own = dequantize.attribute<std::int64_t>("axis");
    Step::require(std::ranges::all_of(asHeld(zeros).values<std::int8_t>(),
                                      [](std::int8_t zero) { return zero == 0; }) &&
                      !dequantize.findAttribute("block_size") &&
                      (filters.scales.size() == 1 || normalizeAxis(own ? *own : 1, integers.rank()) == axis),
                  "its weights are not symmetric by filter");
    filters.weights = arrange(asHeld(integers));
    for (std::size_t filter = 0; std::ssize(filters.scales) < filters.count(); ++filter)
      filters.scales.push_back(double{filters.scales[filter]});
  } else {
    Step::require(step.stored(1).type() == ElementType::Float32,
                  "it works on " + nameOf(step.stored(1).type()));
    filters.weights = arrange(step.stored(1));
  }
  filters.biases = step.has(2) ? toVector<double>(step.stored(2)) : std::vector<double>{0};
  if (filters.biases.size() == 1) filters.biases.resize(filters.count(), double{filters.biases[0]});
  Step::require(
      std::ssize(filters.biases) == filters.count() &&
          (!step.has(2) || step.stored(2).count() == 1 || step.stored(2).shape().back() == filters.count()),
      "its bias is not one for each filter");
  return filters;
}

/// Within each group, four filters at a time with their weights side by side. The last four are filled up.
Tensor interleaved(const Filters& filters, std::int64_t groups) {
  const std::int64_t each = filters.count() / groups;
  const std::int64_t padded = 4 * ceilDivide(each, 4);
  const Tensor all = zeros(filters.weights.type(), {groups * padded / 4, 4, filters.depth()});
  for (std::int64_t group = 0; group < groups; ++group)
    copyElements(filters.weights, group * each * filters.depth(), all, group * padded * filters.depth(),
                 each * filters.depth());
  return transposed(all, {0, 2, 1});
}

std::vector<Field> integerFieldsOf(Step& step, const Filters& filters, bool needsInnerBiases,
                                   bool needsEdgeBiases) {
  const Quantization from = step.quantizationOf(0);
  const Quantization to = step.resultQuantization();
  std::vector<std::int32_t> inner;
  std::vector<std::int32_t> edge;
  std::vector<std::int32_t> multipliers;
  std::vector<std::int8_t> shifts;
  // Stored integers are taken as they are, since a float32 cannot hold them all.
  const Node* dequantize = step.dequantizing(2);
  const bool isWhole = dequantize && !dequantize->input(2) &&
                       step.storedValueOf(dequantize->input(0)).count() == filters.count();
  const std::vector<double> whole =
      isWhole ? toVector<double>(step.storedValueOf(dequantize->input(0))) : std::vector<double>();
  for (std::int64_t filter = 0; filter < filters.count(); ++filter) {
    const double unit = from.scale * filters.scales[filter];
    double bias = unit == 0 ? 0 : std::round(filters.biases[filter] / unit);
    if (isWhole && std::abs(whole[filter] - bias) <= 1e-6 * std::abs(bias)) bias = whole[filter];
    const std::span weights =
        filters.weights.values<std::int8_t>().subspan(filter * filters.depth(), filters.depth());
    const double reach =
        255 * std::accumulate(weights.begin(), weights.end(), 0.0,
                              [](double sum, std::int8_t weight) { return sum + std::abs(weight); });
    const FwScale scale = scaleOf(unit / to.scale);
    Step::require(std::ldexp(std::abs(bias) + reach, std::max(scale.shift, 0)) < 0x1p31 &&
                      (unit != 0 || filters.biases[filter] == 0),
                  "its sums could pass 32 bits");
    edge.push_back(static_cast<std::int32_t>(bias));
    inner.push_back(edge.back() - from.zero * std::accumulate(weights.begin(), weights.end(), 0));
    multipliers.push_back(scale.multiplier);
    shifts.push_back(static_cast<std::int8_t>(scale.shift));
  }
  return {arrayField("biases", Tensor::list(needsInnerBiases ? inner : edge)),
          arrayField("edgeBiases", Tensor::list(needsEdgeBiases ? edge : inner)),
          arrayField("multipliers", Tensor::list(multipliers)),
          arrayField("shifts", Tensor::list(shifts)),
          {"inputZero", std::to_string(from.zero)},
          {"result", resultText(to, step.takeBounds())}};
}

enum class Arrangement : std::uint8_t { Sliding, Transposed };

/// Both views are dense, with their channels last.
void convolve(Step& step, const FwWindow& window, std::int64_t groups, const Filters& filters,
              const View& from, const View& to, Arrangement arrangement = Arrangement::Sliding) {
  const bool isTransposed = arrangement == Arrangement::Transposed;
  const bool isDepthwise = !isTransposed && groups > 1 && groups == window.channels &&
                           groups == window.filters && (!step.isInteger || groups % 4 == 0);
  Tensor weights = filters.weights;
  if (isDepthwise && !step.isInteger) {
    weights = transposed(weights.reshaped({groups, filters.depth()}), {1, 0});
  } else if (!isTransposed) {
    weights = interleaved(filters, isDepthwise ? 1 : groups);
  }
  std::vector<Field> fields{
      {"window", cText(window)}, {"groups", cText(groups)}, arrayField("weights", weights)};
  if (step.isInteger) {
    const auto passesEdge = [](const FwAxis& axis) {
      return axis.pad > 0 || (axis.output - 1) * axis.stride + (axis.taps - 1) * axis.dilation >= axis.input;
    };
    std::ranges::move(integerFieldsOf(step, filters, !isTransposed,
                                      isTransposed || passesEdge(window.down) || passesEdge(window.across)),
                      std::back_inserter(fields));
  } else {
    const Bounds bounds = step.takeBounds();
    fields.insert(fields.end(),
                  {arrayField("biases", convert(Tensor::list(filters.biases), ElementType::Float32)),
                   {"low", cText(bounds.low)},
                   {"high", cText(bounds.high)}});
  }
  const std::string type = step.isInteger ? "S8" : "F32";
  Argument input{from};
  if (!isTransposed) input.lead = (step.isInteger ? fwConvS8Lead : fwConvF32Lead)(&window);
  step.code.call((isTransposed ? "fwTransposedConv" : (isDepthwise ? "fwDepthwise" : "fwConv")) + type,
                 "FwConv" + type, std::move(fields), {input, {to, Argument::Use::Writes}});
}

std::vector<View> convolution(Step& step) {
  const bool isTransposed = step.node.is("ConvTranspose");
  const std::int64_t groups = step.call.integer("group");
  const Shape shape = step.resultShape();
  const Ints order = channelsLastOrder(std::ssize(shape));
  const Filters filters = filtersOf(step, isTransposed ? 1 : 0, [&](const Tensor& stored) {
    if (!isTransposed) return transposed(stored, order);
    const std::int64_t taps = splitAt(stored.shape(), 1).inner;
    return transposed(stored.reshaped({groups, stored.shape()[0] / groups, stored.shape()[1], taps}),
                      {0, 2, 3, 1})
        .reshaped({shape[1], taps, stored.shape()[0] / groups});
  });
  const View from = step.code.dense(step.input(0), order);
  const Shape weights = *toNumbers(*step.call.shape(1));
  const FwWindow window = windowOf(step, from.shape, {weights.begin() + 2, weights.end()});
  const View to = step.code.fresh(from.type, shape, order);
  convolve(step, window, groups, filters, from, to,
           isTransposed ? Arrangement::Transposed : Arrangement::Sliding);
  return {step.finished(to)};
}

/// A product with stored weights is a convolution over a column of rows.
View denseLayer(Step& step) {
  const bool isByRow = step.call.flag("transB");
  Filters filters = filtersOf(step, isByRow ? 0 : 1, [&](const Tensor& stored) {
    return isByRow ? stored : transposed(stored, {1, 0});
  });
  const View input = step.input(0);
  const View from = step.code.dense(input, plainOrder(input.rank()));
  const Shape shape = step.resultShape();
  View to = step.code.fresh(from.type, shape, plainOrder(std::ssize(shape)));
  const auto rows = static_cast<std::int32_t>(from.count() / filters.depth());
  convolve(step,
           {1,
            static_cast<std::int32_t>(filters.depth()),
            static_cast<std::int32_t>(filters.count()),
            {1, 1, 1, 1, 1, 0},
            {rows, rows, 1, 1, 1, 0}},
           1, filters, from, to);
  return to;
}

View generalProduct(Step& step) {
  View left = step.input(0);
  View right = step.input(1);
  if (left.rank() == 1) left = step.code.reshaped(left, {1, left.shape[0]});
  if (right.rank() == 1) right = step.code.reshaped(right, {right.shape[0], 1});
  if (step.call.flag("transA")) left = left.permuted({1, 0});
  if (step.call.flag("transB")) right = right.permuted({1, 0});
  const std::int64_t depth = left.shape.back();
  std::vector<Field> fields{{"depth", cText(depth)},
                            {"firstStep", cText(left.strides.back())},
                            {"secondStep", cText(right.strides[right.rank() - 2])}};
  // As views of where each sum starts.
  View first = left;
  View second = right;
  first.shape.back() = second.shape[second.rank() - 2] = 1;
  const Shape shape = *toNumbers(broadcastShapes(toDims(first.shape), toDims(second.shape)));
  fields.insert(
      fields.begin(),
      {"loops", cText(Loops(shape, first.broadcastTo(shape).strides, second.broadcastTo(shape).strides))});
  if (step.isInteger) {
    const auto [a, b, c] =
        std::tuple(step.quantizationOf(0), step.quantizationOf(1), step.resultQuantization());
    const FwScale scale = scaleOf(double{a.scale} * b.scale / c.scale);
    Step::require(std::ldexp(255.0 * 255.0 * static_cast<double>(depth), std::max(scale.shift, 0)) < 0x1p31,
                  "its sums could pass 32 bits");
    fields.insert(fields.end(), {{"firstZero", std::to_string(a.zero)},
                                 {"secondZero", std::to_string(b.zero)},
                                 {"scale", cText(scale)},
                                 {"result", resultText(c, step.takeBounds())}});
  } else {
    Step::require(left.type == ElementType::Float32, "it computes with integers that stand for no floats");
  }
  const View to = step.code.fresh(left.type, shape, plainOrder(std::ssize(shape)));
  const std::string type = step.isInteger ? "S8" : "F32";
  step.code.call("fwProduct" + type, "FwProduct" + type, std::move(fields),
                 {{left}, {right}, {to, Argument::Use::Writes}});
  return step.code.reshaped(to, step.resultShape());
}

std::vector<View> matrixProduct(Step& step) {
  const float alpha = step.call.valueOr("alpha", 1.0F);
  const float beta = step.call.valueOr("beta", 1.0F);
  const auto isByFilter = [&] {
    return step.isStored(2) && step.call.shape(2)->size() <= 2 &&
           (step.call.shape(2)->size() < 2 || step.call.size(2, 0).is(1));
  };
  if (alpha == 1 && beta == 1 && !step.call.flag("transA") && step.isStored(1) &&
      step.call.shape(1)->size() == 2 && (!step.has(2) || isByFilter()))
    return {step.finished(denseLayer(step))};
  Step::require(!step.isInteger || (alpha == 1 && !step.has(2)),
                "it scales or adds to a product of computed integers");
  const auto times = [&](const View& view, float factor) {
    return factor == 1 ? view : step.code.combined("fwTimes", view, View::of(Tensor::scalar(factor)));
  };
  const View product = times(generalProduct(step), alpha);
  return {step.finished(step.has(2) ? step.code.combined("fwSum", product, times(step.input(2), beta))
                                    : product)};
}

std::vector<View> recurrentLayer(Step& step) {
  const bool isLstm = step.node.is("LSTM");
  const Call& call = step.call;
  const std::vector<std::string> usual = isLstm ? std::vector<std::string>{"Sigmoid", "Tanh", "Tanh"}
                                                : std::vector<std::string>{"Sigmoid", "Tanh"};
  const std::vector<std::string> activations = call.valueOr("activations", usual);
  for (std::size_t index = 0; index < activations.size(); ++index)
    Step::require(activations[index] == usual[index % usual.size()],
                  "it has other activations than the usual");
  Step::require(
      !step.node.findAttribute("clip") && !call.flag("input_forget") && !call.flag("layout") && !step.has(7),
      "it clips, couples gates, has peepholes or takes the batch first");
  const View input = step.code.dense(step.input(0), plainOrder(3));
  const auto [length, batch, inputs] = std::tuple(input.shape[0], input.shape[1], input.shape[2]);
  Step::require(
      input.type == ElementType::Float32 &&
          (!step.has(4) || std::ranges::count(toVector<std::int64_t>(step.stored(4)), length) == batch),
      "its sequences differ in length");
  const Tensor recurrent = step.stored(2);
  const Shape state{recurrent.shape()[0], batch, recurrent.shape()[2]};
  const auto initial = [&](std::size_t operand) {
    return step.code.copied(
        step.has(operand) ? step.input(operand) : View::of(Tensor::scalar(0.0F)).broadcastTo(state),
        plainOrder(3));
  };

  std::vector<View> results{{}, initial(5)};
  if (isLstm) results.push_back(initial(6));
  if (step.node.output(0)) results[0] = step.code.fresh(input.type, step.resultShape(), plainOrder(4));
  std::vector<Argument> arguments{
      {input}, {results[0], step.node.output(0) ? Argument::Use::Writes : Argument::Use::Absent}};
  for (const View& kept : std::span(results).subspan(1)) arguments.push_back({kept, Argument::Use::Updates});
  arguments.push_back({step.code.fresh(input.type, {recurrent.shape()[1]}, {0}), Argument::Use::Writes});
  step.code.call(
      isLstm ? "fwLstm" : "fwGru", "FwRecurrent",
      {{"length", cText(length)},
       {"batch", cText(batch)},
       {"inputs", cText(inputs)},
       {"hidden", cText(state[2])},
       {"directions", cText(state[0])},
       {"isReversed", call.text("direction") == "reverse" ? "1" : "0"},
       {"resetsLast", call.flag("linear_before_reset") ? "1" : "0"},
       arrayField("weights", step.stored(1)),
       arrayField("recurrent", recurrent),
       arrayField("biases",
                  step.has(3) ? step.stored(3) : zeros(input.type, {state[0], 2 * recurrent.shape()[1]}))},
      std::move(arguments));
  return results;
}

}  // namespace

FwWindow windowOf(const Step& step, const Shape& input, const Ints& kernel) {
  Step::require(kernel.size() <= 2, "it has more than two dimensions");
  const Window window =
      (step.node.is("ConvTranspose") ? transposedWindow : slidingWindow)(step.call, toDims(input), kernel);
  const auto narrow = [](std::int64_t number) {
    Step::require(std::abs(number) < 1 << 24, "its window is too large");
    return static_cast<std::int32_t>(number);
  };
  const auto axisAt = [&](std::size_t index) {
    const WindowAxis& axis = window[index];
    narrow(*axis.span().number());
    return FwAxis{narrow(input[index + 2]), narrow(*axis.output.number()), narrow(axis.kernel),
                  narrow(axis.stride),      narrow(axis.dilation),         narrow(*axis.padBefore.number())};
  };
  return {narrow(input[0]), narrow(input[1]), narrow(step.resultShape()[1]),
          kernel.size() == 2 ? axisAt(0) : FwAxis{1, 1, 1, 1, 1, 0}, axisAt(kernel.size() - 1)};
}

void addLayers(Lowerers& lowerers) {
  lowerers["Conv"] = lowerers["ConvTranspose"] = convolution;
  lowerers["Gemm"] = lowerers["MatMul"] = matrixProduct;
  lowerers["LSTM"] = lowerers["GRU"] = recurrentLayer;
}

}  // namespace gw::firmware
