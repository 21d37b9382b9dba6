// A convolution's way back: to its input, which is a transposed convolution, and to its filters.
#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/fused/layer_parts.h"
#include "core/fused/rules.h"

namespace gw::fused {
namespace {

/// Calls `visit(tap, input pixel)` for the taps of an output pixel, with -1 for those in the padding. Pixels
/// count through the batch.
template <class Visit>
void forEachTapOf(const ImageWindow& window, std::int64_t pixel, const Visit& visit) {
  const auto& [images, down, across] = window;
  const std::int64_t image = pixel / window.outputPixels();
  const std::int64_t row = pixel / across.output % down.output;
  const std::int64_t column = pixel % across.output;
  for (std::int64_t i = 0; i < down.kernel; ++i) {
    for (std::int64_t j = 0; j < across.kernel; ++j) {
      const std::int64_t y = down.sourceOf(row, i);
      const std::int64_t x = across.sourceOf(column, j);
      visit(i * across.kernel + j, y < 0 || y >= down.input || x < 0 || x >= across.input
                                       ? -1
                                       : (image * down.input + y) * across.input + x);
    }
  }
}

/// Each of `count` matrices of rows × columns, transposed.
void transposeEach(const float* from, std::int64_t count, std::int64_t rows, std::int64_t columns,
                   float* to) {
  for (std::int64_t index = 0; index < count; ++index)
    kernels::gwTranspose(from + index * rows * columns, columns, rows, columns, to + index * rows * columns,
                         rows);
}

struct FilterGradientLayer {
  ImageWindow window;
  std::int64_t channels;
  std::int64_t filters;
  Slot x;
  Slot dy;
  Slot result;
  int threads;

  FusedProgram::Step depthwise() const {
    const auto run = [layer = *this](const Frame& frame) {
      const ImageWindow& way = layer.window;
      auto* sums = reinterpret_cast<float*>(frame.scratch);
      std::fill_n(sums, way.taps() * layer.channels, 0.0F);
      const kernels::ChannelWindows rows = way.rows(layer.channels, 0, way.down.output);
      for (std::int64_t image = 0; image < way.images; ++image)
        kernels::gwSumChannelFilters(&rows, frame.data(layer.x) + image * way.inputPixels() * layer.channels,
                                     frame.data(layer.dy) + image * way.outputPixels() * layer.channels,
                                     sums);
      transposeEach(sums, 1, way.taps(), layer.channels, frame.data(layer.result));
    };
    return {{x, dy}, {result}, run, 4 * window.taps() * channels};
  }

  FusedProgram::Step unfolded() const {
    const std::int64_t depth = window.taps() * channels;
    const TransposedProduct product{filters, depth};
    const auto run = [=, layer = *this](const Frame& frame) {
      auto* windows = reinterpret_cast<float*>(frame.scratch) + product.scratchCount();
      float* sums = layer.window.taps() == 1 ? frame.data(layer.result)
                                             : windows + TransposedProduct::kMostRows * depth;
      const std::int64_t pixels = layer.window.images * layer.window.outputPixels();
      for (std::int64_t first = 0; first < pixels; first += TransposedProduct::kMostRows) {
        const std::int64_t count = std::min(TransposedProduct::kMostRows, pixels - first);
        for (std::int64_t row = 0; row < count && !layer.window.isPointwise(); ++row) {
          forEachTapOf(layer.window, first + row, [&](std::int64_t tap, std::int64_t pixel) {
            float* to = windows + row * depth + tap * layer.channels;
            pixel < 0 ? std::fill_n(to, layer.channels, 0.0F)
                      : std::copy_n(frame.data(layer.x) + pixel * layer.channels, layer.channels, to);
          });
        }
        product.add(frame.data(layer.dy) + first * layer.filters,
                    layer.window.isPointwise() ? frame.data(layer.x) + first * depth : windows, count,
                    first == 0, sums, reinterpret_cast<float*>(frame.scratch), layer.threads);
      }
      if (layer.window.taps() > 1)
        transposeEach(sums, layer.filters, layer.window.taps(), layer.channels, frame.data(layer.result));
    };
    return {{x, dy},
            {result},
            run,
            4 * (product.scratchCount() + (TransposedProduct::kMostRows + filters) * depth)};
  }

  FusedProgram::Step winograd() const {
    constexpr std::int64_t kTiles = 128;
    const TransposedProduct product{filters, channels};
    const std::int64_t inputStride = kTiles * channels + 16;
    const std::int64_t gradientStride = kTiles * filters + 16;
    const std::int64_t sumStride = filters * channels + 16;
    const auto run = [=, layer = *this,
                      zeros = std::vector<float>(std::max(channels, filters))](const Frame& frame) {
      auto* inputs = reinterpret_cast<float*>(frame.scratch) + layer.threads * product.scratchCount();
      float* gradients = inputs + 16 * inputStride;
      float* sums = gradients + 16 * gradientStride;
      for (std::int64_t first = 0; first < layer.window.winogradTiles(); first += kTiles) {
        const std::int64_t count = std::min(kTiles, layer.window.winogradTiles() - first);
        const kernels::WinogradTiles ofX{layer.window.down, layer.window.across, layer.channels, first, count,
                                         inputStride};
        const kernels::WinogradTiles ofDy{layer.window.down, layer.window.across, layer.filters, first, count,
                                          gradientStride};
        kernels::gwWinogradInputs(&ofX, frame.data(layer.x), zeros.data(), inputs);
        kernels::gwWinogradGradients(&ofDy, frame.data(layer.dy), zeros.data(), gradients);
        parallelFor(layer.threads, layer.threads, [&](std::int64_t lane, std::int64_t) {
          for (std::int64_t plane = lane; plane < 16; plane += layer.threads)
            product.add(gradients + plane * gradientStride, inputs + plane * inputStride, count, first == 0,
                        sums + plane * sumStride,
                        reinterpret_cast<float*>(frame.scratch) + lane * product.scratchCount(), 1);
        });
      }
      for (std::int64_t filter = 0; filter < layer.filters; ++filter) {
        kernels::gwWinogradFilterGradients(sums + filter * layer.channels, sumStride, 1, layer.channels,
                                           inputs);
        transposeEach(inputs, 1, 9, layer.channels, frame.data(layer.result) + filter * 9 * layer.channels);
      }
    };
    return {{x, dy},
            {result},
            run,
            4 * (threads * product.scratchCount() + 16 * (inputStride + gradientStride + sumStride))};
  }
};

/// The window moves over y. Each pixel of x gives a row of taps × channels, which is added where they belong.
FusedProgram::Step spreadingStep(Lowering& lowering, const ImageWindow& window, Slot x, Slot weights,
                                 Slot y) {
  constexpr std::int64_t kRows = 192;
  const std::int64_t inputs = lowering.program.shapeOf(x).back();
  const std::int64_t channels = lowering.program.shapeOf(y).back();
  const std::int64_t width = window.taps() * channels;
  const Slot byTap = lowering.program.add({inputs, width});
  lowering.append({{weights}, {byTap}, [=](const Frame& frame) {
                     transposeEach(frame.data(weights), inputs, channels, window.taps(), frame.data(byTap));
                   }});
  const Slot packed = packedWeights(lowering, byTap, 1, width, 1, false);
  const auto run = [=, runs = plainRuns(inputs),
                    threads = lowering.threadsFor(kRows * inputs * width)](const Frame& frame) {
    auto* rows = reinterpret_cast<float*>(frame.scratch);
    std::fill_n(frame.data(y), frame.tensor(y).count(), 0.0F);
    const std::int64_t pixels = window.images * window.outputPixels();
    for (std::int64_t first = 0; first < pixels; first += kRows) {
      const std::int64_t count = std::min(kRows, pixels - first);
      multiply({frame.data(x) + first * inputs, nullptr, inputs, count, runs, frame.data(packed), 0, width,
                rows, width},
               threads);
      for (std::int64_t row = 0; row < count; ++row) {
        forEachTapOf(window, first + row, [&](std::int64_t tap, std::int64_t pixel) {
          if (pixel < 0) return;
          float* to = frame.data(y) + pixel * channels;
          kernels::gwMapBinary(kernels::Binary::Add, to, 1, rows + row * width + tap * channels, 1, to,
                               channels);
        });
      }
    }
  };
  return {{x, packed}, {y}, run, 4 * kRows * width};
}

}  // namespace

bool transposedConvolution(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  if (!lowering.isFloats(node.input(0), 3, 4) || !lowering.isFloats(node.input(1), 3, 4) || call.has(2))
    return false;
  const Shape small = lowering.shapeOf(node.input(0));
  const Shape kernel = lowering.shapeOf(node.input(1));
  const Shape large = lowering.resultShape();
  const std::optional<ImageWindow> found =
      ImageWindow::of(call, large, small, {kernel.begin() + 2, kernel.end()}, true);
  const std::int64_t groups = call.integer("group");
  if (!found || found->taps() > kernels::ChannelWindows::kMostTaps ||
      (groups > 1 && (groups != small[1] || groups != large[1])))
    return false;
  const ImageWindow window = *found;
  const Slot x = lowering.slotOf(node.input(0), ChannelOrder::Last);
  const Slot weights = lowering.slotOf(node.input(1));
  const Slot y = lowering.addResult(node.output(0), large, ChannelOrder::Last);
  if (groups == 1) {
    lowering.append(spreadingStep(lowering, window, x, weights, y));
    return true;
  }
  const Slot byTap = transposedMatrix(lowering, weights, groups);
  lowering.append(
      {{x, byTap}, {y}, [=, threads = lowering.threadsFor(elementCount(large))](const Frame& frame) {
         const kernels::ChannelWindows rows = window.rows(groups, 0, window.down.output);
         parallelFor(window.images, threads, [&](std::int64_t first, std::int64_t end) {
           for (std::int64_t image = first; image < end; ++image) {
             float* to = frame.data(y) + image * window.inputPixels() * groups;
             std::fill_n(to, window.inputPixels() * groups, 0.0F);
             kernels::gwSpreadChannels(&rows, frame.data(x) + image * window.outputPixels() * groups,
                                       frame.data(byTap), to);
           }
         });
       }});
  return true;
}

bool filterGradient(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  if (!lowering.isFloats(node.input(0), 3, 4) || !lowering.isFloats(node.input(1), 3, 4)) return false;
  const Shape y = lowering.shapeOf(node.input(0));
  const Shape x = lowering.shapeOf(node.input(1));
  const std::optional<ImageWindow> window = ImageWindow::of(call, x, y, call.required<Ints>("kernel_shape"));
  const std::int64_t groups = call.integer("group");
  if (!window || window->taps() > kernels::ChannelWindows::kMostTaps ||
      (groups > 1 && (groups != x[1] || groups != y[1])))
    return false;
  const Slot dy = lowering.slotOf(node.input(0), ChannelOrder::Last);
  const std::int64_t filters = y[1];
  if (node.output(0)) {
    const FilterGradientLayer layer{
        *window,
        x[1],
        filters,
        lowering.slotOf(node.input(1), ChannelOrder::Last),
        dy,
        lowering.addResult(node.output(0), lowering.resultShape(), ChannelOrder::Plain),
        lowering.threadsFor(100 * elementCount(lowering.resultShape()))};
    const bool suitsWinograd =
        window->isDense3By3() && std::min(x[1], filters) >= 24 && window->winogradTiles() >= 96;
    lowering.append(groups > 1 ? layer.depthwise() : (suitsWinograd ? layer.winograd() : layer.unfolded()));
  }
  if (!node.output(1)) return true;
  const Slot ofBias = lowering.addResult(node.output(1), {filters}, ChannelOrder::Plain);
  const auto sum = [=, zeros = std::vector<float>(filters)](const Frame& frame) {
    auto* sums = reinterpret_cast<double*>(frame.scratch);
    std::fill_n(sums, 2 * filters, 0.0);
    const kernels::ByChannel gradients{frame.data(dy), zeros.data()};
    kernels::gwSumByChannel(gradients, gradients, frame.tensor(dy).count() / filters, filters, sums,
                            sums + filters);
    std::transform(sums, sums + filters, frame.data(ofBias),
                   [](double one) { return static_cast<float>(one); });
  };
  lowering.append({{dy}, {ofBias}, sum, 16 * filters});
  return true;
}

}  // namespace gw::fused
