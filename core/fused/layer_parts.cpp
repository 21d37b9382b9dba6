#include "core/fused/layer_parts.h"

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/ops/windows/window.h"
#include "core/tensor/convert.h"

namespace gw::fused {

Tail::Tail(Lowering& lowering, ValueId output, ChannelOrder layout, Slot ownBias, bool takesScale)
    : result(output), bias(ownBias) {
  const Shape& shape = lowering.resultShape();
  const std::int64_t channels = layout == ChannelOrder::Last ? shape[1] : shape.back();
  if (takesScale && (!bias || lowering.program.isConstant(bias))) takeBatchNorm(lowering, channels);
  for (int addend = 0; addend < 2 && !residual; ++addend) takeAddend(lowering, layout, channels);
  if (takeSwish(lowering)) return;
  for (const char* opType : {"Relu", "Clip"}) {
    const NodeId id = lowering.soleReader(result, opType);
    const auto bounds = id && lowering.model.node(id).input(0) == result
                            ? boundsOf(lowering, lowering.model.node(id))
                            : std::nullopt;
    if (!bounds) continue;
    std::tie(low, high) = *bounds;
    lowering.absorb(id);
    result = lowering.model.node(id).output(0);
    break;
  }
}

void Tail::takeBatchNorm(Lowering& lowering, std::int64_t channels) {
  const NodeId id = lowering.soleReader(result, "BatchNormalization");
  if (!id) return;
  const Node& node = lowering.model.node(id);
  const Attributes attributes = lowering.attributesOf(node);
  if (node.input(0) != result || attributes.flag("training_mode") ||
      attributes.valueOr<std::int64_t>("spatial", 1) == 0)
    return;
  std::array<std::vector<double>, 4> numbers;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    const Tensor* given = lowering.constantOf(node.input(index + 1));
    if (!given || given->shape() != Shape{channels} || !isFloating(given->type())) return;
    numbers.at(index) = toVector<double>(*given);
  }
  const auto& [scale, shift, mean, variance] = numbers;
  std::vector<float> shifts =
      bias ? toVector<float>(lowering.program.tensor(bias)) : std::vector<float>(channels);
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    const double factor = scale[channel] / std::sqrt(variance[channel] + attributes.real("epsilon"));
    scales.push_back(static_cast<float>(factor));
    shifts[channel] = static_cast<float>((shifts[channel] - mean[channel]) * factor + shift[channel]);
  }
  bias = lowering.program.hold(Tensor::list(shifts));
  lowering.absorb(id);
  result = node.output(0);
}

bool Tail::takeSwish(Lowering& lowering) {
  const Model& model = lowering.model;
  const Value& value = model.value(result);
  if (value.uses.size() != 2 || !value.outputOf.empty()) return false;
  for (const std::size_t side : {0, 1}) {
    const NodeId gate = value.uses[side].node;
    const NodeId product = value.uses[1 - side].node;
    const Node& node = model.node(gate);
    if (!node.is("Sigmoid") || node.outputs.size() != 1 || !node.output(0) ||
        lowering.soleReader(node.output(0), "Mul") != product)
      continue;
    lowering.absorb(gate);
    lowering.absorb(product);
    result = model.node(product).output(0);
    isSwish = true;
    break;
  }
  return isSwish;
}

void Tail::takeAddend(Lowering& lowering, ChannelOrder layout, std::int64_t channels) {
  const NodeId id = lowering.soleReader(result, "Add");
  if (!id) return;
  const Node& node = lowering.model.node(id);
  const ValueId other = node.input(node.input(0) == result ? 1 : 0);
  const Shape shape = lowering.resultShape();
  if (!lowering.isDefined(other)) lowering.constantOf(other);
  if (!lowering.isFloats(other, 1, shape.size())) return;
  Shape given = lowering.shapeOf(other);
  given.insert(given.begin(), shape.size() - given.size(), 1);
  if (!bias && elementCount(given) == channels &&
      (layout == ChannelOrder::Last ? given[1] : given.back()) == channels) {
    bias = lowering.slotOf(other);
  } else if (lowering.shapeOf(other) == shape) {
    residual = lowering.slotOf(other, layout);
  } else {
    return;
  }
  lowering.absorb(id);
  result = node.output(0);
}

kernels::Finish Tail::finishAt(const Frame& frame, std::int64_t place, std::int64_t channel) const {
  return {bias ? frame.data(bias) + channel : nullptr, residual ? frame.data(residual) + place : nullptr, low,
          high, isSwish};
}

std::optional<std::pair<float, float>> boundsOf(Lowering& lowering, const Node& node) {
  if (node.is("Relu")) return std::pair(0.0F, INFINITY);
  const Attributes attributes = lowering.attributesOf(node);
  std::array bounds{attributes.valueOr("min", -INFINITY), attributes.valueOr("max", INFINITY)};
  for (const std::size_t side : {0, 1}) {
    const Tensor* given = lowering.constantOf(node.input(side + 1));
    if (node.input(side + 1) && (!given || given->count() != 1 || given->type() != ElementType::Float32))
      return std::nullopt;
    if (given) bounds.at(side) = given->values<float>().front();
  }
  return bounds[0] <= bounds[1] ? std::optional(std::pair(bounds[0], bounds[1])) : std::nullopt;
}

std::optional<ImageWindow> ImageWindow::of(const Attributes& node, const Shape& x, const Shape& y,
                                           const Ints& kernel, bool isTransposed) {
  if (x.size() > 4 || elementCount(x) == 0 || elementCount(y) == 0 || elementCount(kernel) == 0)
    return std::nullopt;
  const Window window =
      isTransposed ? transposedWindow(node, toDims(y), kernel) : slidingWindow(node, toDims(x), kernel);
  ImageWindow result{x[0]};
  for (std::size_t index = 0; index < window.size(); ++index) {
    const WindowAxis& axis = window[index];
    const kernels::WindowWay way{x[index + 2], y[index + 2],  axis.kernel,
                                 axis.stride,  axis.dilation, *axis.padBefore.number()};
    const std::int64_t most = 3 * way.input + 16;
    if (way.pad < 0 || std::max({way.pad, way.stride, way.dilation}) > most ||
        way.sourceOf(way.output - 1, way.kernel - 1) > most)
      return std::nullopt;
    (index + 1 == window.size() ? result.across : result.down) = way;
  }
  return result;
}

bool ImageWindow::isDense3By3() const {
  return down.kernel == 3 && across.kernel == 3 &&
         down.stride * across.stride * down.dilation * across.dilation == 1;
}

PaddedImages::PaddedImages(const ImageWindow& of, std::int64_t pixelPitch) : window(of), pitch(pixelPitch) {
  const auto extentOf = [](const kernels::WindowWay& way) {
    return way.pad + std::max(way.input, way.sourceOf(way.output - 1, way.kernel - 1) + 1);
  };
  height = extentOf(window.down);
  width = extentOf(window.across);
}

Ints PaddedImages::windowStarts() const {
  Ints starts;
  starts.reserve(window.images * window.outputPixels());
  for (std::int64_t image = 0; image < window.images; ++image) {
    for (std::int64_t row = 0; row < window.down.output; ++row) {
      for (std::int64_t column = 0; column < window.across.output; ++column)
        starts.push_back(
            ((image * height + row * window.down.stride) * width + column * window.across.stride) * pitch);
    }
  }
  return starts;
}

std::vector<kernels::DepthRun> PaddedImages::runs(std::int64_t length) const {
  const std::int64_t joined = length == pitch && window.across.dilation == 1 ? window.across.kernel : 1;
  std::vector<kernels::DepthRun> all;
  for (std::int64_t row = 0; row < window.down.kernel; ++row) {
    for (std::int64_t column = 0; column < window.across.kernel; column += joined)
      addRun(all, (row * window.down.dilation * width + column * window.across.dilation) * pitch,
             joined * length);
  }
  return all;
}

void PaddedImages::fill(float* padded, int threads,
                        const std::function<void(std::int64_t, float*)>& copy) const {
  const std::int64_t before = window.across.pad * pitch;
  const std::int64_t after = before + window.across.input * pitch;
  parallelFor(window.images * height, threads, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t index = first; index < end; ++index) {
      float* line = padded + index * width * pitch;
      const std::int64_t row = index % height - window.down.pad;
      const bool isInside = row >= 0 && row < window.down.input;
      std::fill_n(line, isInside ? before : after, 0.0F);
      std::fill(line + after, line + width * pitch, 0.0F);
      if (isInside) copy((index / height * window.down.input + row) * window.across.input, line + before);
    }
  });
}

void addRun(std::vector<kernels::DepthRun>& runs, std::int64_t offset, std::int64_t length) {
  const std::int64_t pieces = ceilDivide(length, kernels::DepthRun::kLongest);
  for (std::int64_t piece = 0; piece < pieces; ++piece)
    runs.push_back(
        {offset + length * piece / pieces, length * (piece + 1) / pieces - length * piece / pieces});
}

std::vector<kernels::DepthRun> plainRuns(std::int64_t length) {
  std::vector<kernels::DepthRun> runs;
  addRun(runs, 0, length);
  return runs;
}

std::int64_t packedCount(std::int64_t depth, std::int64_t columns) {
  return depth * ceilDivide(columns, kernels::gwPanelWidth()) * kernels::gwPanelWidth();
}

Slot packedWeights(Lowering& lowering, Slot weights, std::int64_t groups, std::int64_t columns,
                   std::int64_t taps, bool isTransposed) {
  const std::int64_t depth = elementCount(lowering.program.shapeOf(weights)) / (groups * columns);
  const Slot packed = lowering.program.add({groups, packedCount(depth, columns)});
  lowering.append({{weights}, {packed}, [=](const Frame& frame) {
                     for (std::int64_t group = 0; group < groups; ++group) {
                       const kernels::Operand<float> b{frame.data(weights) + group * columns * depth,
                                                       isTransposed ? depth : columns, isTransposed};
                       kernels::gwPackColumns(&b, taps, depth / taps, columns,
                                              frame.data(packed) + group * packedCount(depth, columns));
                     }
                   }});
  return packed;
}

Slot transposedMatrix(Lowering& lowering, Slot matrix, std::int64_t rows) {
  const std::int64_t columns = elementCount(lowering.program.shapeOf(matrix)) / rows;
  const Slot result = lowering.program.add({columns, rows});
  lowering.append({{matrix}, {result}, [=](const Frame& frame) {
                     kernels::gwTranspose(frame.data(matrix), columns, rows, columns, frame.data(result),
                                          rows);
                   }});
  return result;
}

void multiply(const kernels::LayerProduct& product, int threads) {
  if (threads == 1) return kernels::gwMultiplyLayer(&product);
  constexpr std::int64_t kRows = 12;
  const std::int64_t width = kernels::gwPanelWidth();
  // Each thread reads all of the other operand, so the larger one is divided. A last part of one row would
  // sum in another order.
  const bool byRows = product.rows >= product.endColumn && product.rows >= kRows * threads;
  const std::int64_t count = byRows ? product.rows / kRows : ceilDivide(product.endColumn, width);
  parallelFor(count, threads, [&](std::int64_t first, std::int64_t end) {
    kernels::LayerProduct part = product;
    if (byRows) {
      first *= kRows;
      part.rows = (end == count ? product.rows : end * kRows) - first;
      if (part.rowStarts) part.rowStarts += first;
      part.a = static_cast<const float*>(part.a) + (part.rowStarts ? 0 : first * part.rowStride);
      part.c = static_cast<char*>(part.c) + first * part.cStride * (part.requantizing ? 1 : 4);
      if (part.finish.residual) part.finish.residual += first * part.cStride;
    } else {
      part.firstColumn = first * width;
      part.endColumn = std::min(end * width, product.endColumn);
    }
    kernels::gwMultiplyLayer(&part);
  });
}

void TransposedProduct::add(const float* a, const float* b, std::int64_t rows, bool isFirst, float* sums,
                            float* scratch, int threads) const {
  // Only the narrower operand is copied whole.
  constexpr std::int64_t kPiece = 192;
  const bool dividesA = aWidth > bWidth;
  const std::int64_t wide = std::max(aWidth, bWidth);
  float* packed = scratch + aWidth * kPitch;
  const kernels::DepthRun run{0, rows};
  for (std::int64_t first = 0; first < wide; first += kPiece * threads) {
    const std::int64_t count = std::min(kPiece * threads, wide - first);
    const std::int64_t height = dividesA ? count : aWidth;
    const std::int64_t width = dividesA ? bWidth : count;
    if (dividesA || first == 0) kernels::gwTranspose(a + first, aWidth, rows, height, scratch, kPitch);
    const kernels::Operand<float> operand{b + first, bWidth};
    if (!dividesA || first == 0) kernels::gwPackColumns(&operand, 1, rows, width, packed);
    float* c = sums + (dividesA ? first * bWidth : first);
    multiply({scratch,
              nullptr,
              kPitch,
              height,
              {&run, 1},
              packed,
              0,
              width,
              c,
              bWidth,
              {.residual = isFirst ? nullptr : c}},
             threads);
  }
}

void forEachBand(const ImageWindow& window, int threads,
                 const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& visit) {
  const std::int64_t height = window.down.output;
  parallelFor(window.images * height, threads, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t image = first / height; image * height < end; ++image)
      visit(image, std::max<std::int64_t>(first - image * height, 0), std::min(end - image * height, height));
  });
}

}  // namespace gw::fused
