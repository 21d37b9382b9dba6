#include <numeric>

#include "core/base/checked_math.h"
#include "core/tensor/strided.h"
#include "core/tflite/translation.h"

namespace gw::tflite {
namespace {

struct Sliding {
  std::int8_t padding;
  Ints kernel;
  Ints strides;
  Ints dilations;
};

/// Runtimes do not take auto_pad together with dilations, so the pads are written out where sizes allow.
std::vector<Attribute> attributesOf(const Translation& op, const Sliding& window) {
  const Shape& input = op.entry(0).signature;
  const std::size_t axes = window.kernel.size();
  Translation::require(input.size() == axes + 2 &&
                       std::min({std::ranges::min(window.kernel), std::ranges::min(window.strides),
                                 std::ranges::min(window.dilations)}) > 0);
  std::vector<Attribute> attributes{{"kernel_shape", window.kernel}, {"strides", window.strides}};
  if (std::ranges::max(window.dilations) > 1) attributes.push_back({"dilations", window.dilations});
  if (window.padding != 0) return attributes;
  Ints pads(2 * axes);
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const std::int64_t stride = window.strides[axis];
    if (input[axis + 1] < 0 && stride > 1) {
      attributes.push_back({"auto_pad", std::string("SAME_UPPER")});
      return attributes;
    }
    const std::int64_t size = std::max<std::int64_t>(input[axis + 1], 1);
    const std::int64_t total =
        std::max<std::int64_t>((ceilDivide(size, stride) - 1) * stride +
                                   (window.kernel[axis] - 1) * window.dilations[axis] + 1 - size,
                               0);
    pads[axis] = total / 2;
    pads[axes + axis] = total - total / 2;
  }
  attributes.push_back({"pads", pads});
  return attributes;
}

/// `order` brings the weights to filters, channels and the kernel.
void convolve(Translation& op, Sliding window, const Ints& order, std::int8_t activation) {
  Translation::require(op.rank(0) == std::ssize(order) && op.rank(1) == std::ssize(order));
  const Shape weights = permuted(op.entry(1).shape, order);
  const std::int64_t channels = op.entry(0).shape.back();
  Translation::require(weights[1] > 0 && channels > 0 && channels % weights[1] == 0);
  window.kernel = {weights.begin() + 2, weights.end()};
  std::vector<Attribute> attributes = attributesOf(op, window);
  if (channels != weights[1]) attributes.push_back({"group", channels / weights[1]});
  const bool isPlanar = order.size() == 4;
  std::vector inputs{op.real(0, isPlanar ? kToChannelsFirst : Ints{0, 4, 1, 2, 3}), op.real(1, order)};
  if (op.has(2)) inputs.push_back(op.real(2));
  op.finish(op.quantized(op.node("Conv", inputs, attributes), activation),
            isPlanar ? kToChannelsLast : Ints{0, 2, 3, 4, 1});
}

void convolveTransposed(Translation& op) {
  const auto& options = op.options<flat::TransposedConv>();
  const Shape output = op.entry(0).isStored() ? op.storedIntegers(0) : op.result().signature;
  Translation::require(output.size() == 4 && op.rank(1) == 4 && op.rank(2) == 4);
  const Ints strides{options.stride_h(), options.stride_w()};
  Ints pads(4);
  Ints extra(2);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::int64_t size = op.entry(2).signature[axis + 1];
    Translation::require(size > 0 && output[axis + 1] > 0 && strides[axis] > 0);
    const std::int64_t surplus = (size - 1) * strides[axis] + op.entry(1).shape[axis + 1] - output[axis + 1];
    pads[axis] = options.padding() == 0 ? std::max<std::int64_t>(surplus, 0) / 2 : 0;
    pads[axis + 2] = std::max<std::int64_t>(surplus, 0) - pads[axis];
    extra[axis] = std::max<std::int64_t>(-surplus, 0);
    Translation::require(extra[axis] < strides[axis]);
  }
  std::vector inputs{op.real(2, kToChannelsFirst), op.real(1, {3, 0, 1, 2})};
  if (op.has(3)) inputs.push_back(op.real(3));
  op.finish(op.quantized(op.node("ConvTranspose", inputs,
                                 {{"strides", strides}, {"pads", pads}, {"output_padding", extra}}),
                         options.activation()),
            kToChannelsLast);
}

void pool(Translation& op, const char* opType) {
  const auto& options = op.options<flat::Pool>();
  const std::vector<Attribute> attributes = attributesOf(op, {options.padding(),
                                                              {options.height(), options.width()},
                                                              {options.stride_h(), options.stride_w()},
                                                              {1, 1}});
  op.finish(op.quantized(op.node(opType, {op.real(0, kToChannelsFirst)}, attributes), options.activation()),
            kToChannelsLast);
}

void dense(Translation& op) {
  const auto* options = op.optionsIfAny<flat::Dense>();
  Translation::require(op.rank(1) == 2 && (!options || options->shuffled() == 0));
  const std::int64_t depth = op.entry(1).shape[1];
  const bool isMatrix = op.rank() == 2 && op.entry(0).shape[1] == depth;
  std::vector inputs{
      op.dequantized(
          isMatrix ? op.raw(0) : op.node("Reshape", {op.raw(0), op.integers("shape", {-1, depth})}), 0),
      op.real(1)};
  if (op.has(2)) inputs.push_back(op.real(2));
  ValueId result = op.quantized(op.node("Gemm", inputs, {{"transB", std::int64_t{1}}}),
                                options ? options->activation() : std::int8_t{0});
  if (options && options->keeps_rank() && !isMatrix) {
    const ValueId leading = op.node("Shape", {op.raw(0)}, {{"end", std::int64_t{-1}}});
    result =
        op.node("Reshape", {result, op.node("Concat", {leading, op.integers("width", {op.entry(1).shape[0]})},
                                            {{"axis", std::int64_t{0}}})});
  }
  op.finish(result);
}

void batchProduct(Translation& op) {
  const auto* options = op.optionsIfAny<flat::BatchProduct>();
  const auto factor = [&](std::size_t operand, bool isTransposed) {
    Translation::require(op.rank(operand) >= 2);
    Ints order(isTransposed ? op.rank(operand) : 0);
    std::iota(order.begin(), order.end(), 0);
    if (isTransposed) std::swap(order.back(), order[order.size() - 2]);
    return op.real(operand, order);
  };
  const ValueId left = factor(0, options && options->transposes_left());
  op.finish(op.quantized(op.node("MatMul", {left, factor(1, options && options->transposes_right())})));
}

/// The file has the gates as input, forget, cell, output, and ONNX as input, output, forget, cell.
Tensor stackedGates(const Translation& op, std::size_t first, const Shape& shape, std::int64_t copies = 1) {
  const std::int64_t count = elementCount(shape);
  Tensor all;
  for (std::int64_t place = 0; const std::size_t gate : {0, 3, 1, 2}) {
    Translation::require(op.entry(first + gate).shape == shape);
    const Tensor own = op.storedAsFloats(first + gate);
    Shape whole = shape;
    whole.front() *= 4 * copies;
    whole.insert(whole.begin(), 1);
    if (place == 0) all = zeros(ElementType::Float32, whole);
    copyElements(own, 0, all, count * place++, count);
  }
  return all;
}

void lstm(Translation& op) {
  constexpr std::int8_t kTanh = 4;
  const auto& options = op.options<flat::Lstm>();
  // Peepholes, a projection and norms.
  const auto isGiven = [&](std::size_t operand) { return op.has(operand); };
  Translation::require(
      std::ranges::none_of(std::array<std::size_t, 9>{9, 10, 11, 16, 17, 20, 21, 22, 23}, isGiven));
  Translation::require(options.activation() == kTanh && !options.diagonal() && op.rank(0) == 3 &&
                       op.rank(1) == 2 && op.entry(18).isState && op.entry(19).isState);
  const std::int64_t hidden = op.entry(1).shape[0];
  const Ints order = options.time_first() ? Ints() : Ints{1, 0, 2};
  const ValueId states = op.node("LSTM",
                                 {op.real(0, order), op.constant("W", stackedGates(op, 1, op.entry(1).shape)),
                                  op.constant("R", stackedGates(op, 5, {hidden, hidden})),
                                  op.constant("B", stackedGates(op, 12, {hidden}, 2))},
                                 {{"hidden_size", hidden}});
  op.finish(op.quantized(op.node("Squeeze", {states, op.integers("axes", {1})})), order);
}

void resize(Translation& op, const std::string& mode, bool alignsCorners, bool isHalfPixel) {
  Translation::require(op.entry(1).shape == Shape{2} && !(alignsCorners && isHalfPixel));
  std::vector<Attribute> attributes{
      {"mode", mode},
      {"coordinate_transformation_mode",
       std::string(alignsCorners ? "align_corners" : (isHalfPixel ? "half_pixel" : "asymmetric"))}};
  if (mode == "nearest")
    attributes.push_back(
        {"nearest_mode", std::string(alignsCorners || isHalfPixel ? "round_prefer_ceil" : "floor")});
  const ValueId image = op.real(0, kToChannelsFirst);
  const ValueId sizes =
      op.node("Concat", {op.node("Shape", {image}, {{"end", std::int64_t{2}}}), op.asInt64(1)},
              {{"axis", std::int64_t{0}}});
  op.finish(op.quantized(op.node("Resize", {image, {}, {}, sizes}, attributes)), kToChannelsLast);
}

}  // namespace

void addLayers(Translators& translators) {
  translators["CONV_2D"] = [](Translation& op) {
    const auto& own = op.options<flat::Conv>();
    convolve(op, {own.padding(), {}, {own.stride_h(), own.stride_w()}, {own.dilation_h(), own.dilation_w()}},
             kToChannelsFirst, own.activation());
  };
  translators["DEPTHWISE_CONV_2D"] = [](Translation& op) {
    const auto& own = op.options<flat::DepthwiseConv>();
    convolve(op, {own.padding(), {}, {own.stride_h(), own.stride_w()}, {own.dilation_h(), own.dilation_w()}},
             {3, 0, 1, 2}, own.activation());
  };
  translators["CONV_3D"] = [](Translation& op) {
    const auto& own = op.options<flat::Conv3D>();
    convolve(op,
             {own.padding(),
              {},
              {own.stride_d(), own.stride_h(), own.stride_w()},
              {own.dilation_d(), own.dilation_h(), own.dilation_w()}},
             {4, 3, 0, 1, 2}, own.activation());
  };
  translators["TRANSPOSE_CONV"] = convolveTransposed;
  translators["AVERAGE_POOL_2D"] = [](Translation& op) { pool(op, "AveragePool"); };
  translators["MAX_POOL_2D"] = [](Translation& op) { pool(op, "MaxPool"); };
  translators["FULLY_CONNECTED"] = dense;
  translators["BATCH_MATMUL"] = batchProduct;
  translators["UNIDIRECTIONAL_SEQUENCE_LSTM"] = lstm;
  translators["RESIZE_BILINEAR"] = [](Translation& op) {
    const auto* own = op.optionsIfAny<flat::Bilinear>();
    resize(op, "linear", own && own->aligns_corners(), own && own->half_pixel());
  };
  translators["RESIZE_NEAREST_NEIGHBOR"] = [](Translation& op) {
    const auto* own = op.optionsIfAny<flat::Nearest>();
    resize(op, "nearest", own && own->aligns_corners(), own && own->half_pixel());
  };
}

}  // namespace gw::tflite
