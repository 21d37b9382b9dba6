#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/fused/layer_parts.h"
#include "core/fused/rules.h"

namespace gw::fused {
namespace {

struct ConvolutionLayer {
  ImageWindow window;
  /// Over all groups.
  std::int64_t channels;
  std::int64_t filters;
  std::int64_t groups;
  Slot x;
  Slot weights;
  /// The weights are (channels × taps) × filters already.
  bool areFiltersColumns;
  Tail tail;
  Slot y;
  int threads;

  Slot filtersAsColumns(Lowering& lowering) const {
    return areFiltersColumns ? weights : transposedMatrix(lowering, weights, filters);
  }
};

/// What a FlipFilters of one group gives, with its filters as columns. That needs no pass across the whole
/// array.
Slot flippedColumns(Lowering& lowering, ValueId stored) {
  const AxisSplit split = splitAt(lowering.shapeOf(stored), 1);
  const Slot weights = lowering.slotOf(stored);
  if (split.inner == 1) return weights;
  const Slot flipped = lowering.program.add({split.outer, split.inner, split.size});
  lowering.append({{weights}, {flipped}, [=](const Frame& frame) {
                     const auto [filters, channels, taps] = split;
                     for (std::int64_t at = 0; at < filters * channels * taps; at += channels * taps)
                       kernels::gwTranspose(frame.data(weights) + at, taps, channels, taps,
                                            frame.data(flipped) + at + (taps - 1) * channels, -channels);
                   }});
  return flipped;
}

void addDepthwise(Lowering& lowering, const ConvolutionLayer& layer) {
  const Slot byTap = layer.filtersAsColumns(lowering);
  lowering.append(
      {{layer.x, byTap, layer.tail.bias, layer.tail.residual}, {layer.y}, [=](const Frame& frame) {
         const ImageWindow& window = layer.window;
         forEachBand(window, layer.threads, [&](std::int64_t image, std::int64_t first, std::int64_t end) {
           const kernels::ChannelWindows rows = window.rows(layer.channels, first, end);
           const std::int64_t place =
               (image * window.down.output + first) * window.across.output * layer.channels;
           const kernels::Finish finish = layer.tail.finishAt(frame, place);
           kernels::gwFilterChannels(&rows,
                                     frame.data(layer.x) + image * window.inputPixels() * layer.channels,
                                     frame.data(byTap), &finish, frame.data(layer.y) + place);
         });
       }});
}

/// Each output pixel is a row that the product gathers from its window, so nothing is unfolded.
void addGathered(Lowering& lowering, const ConvolutionLayer& layer) {
  const std::int64_t inputs = layer.channels / layer.groups;
  const std::int64_t outputs = layer.filters / layer.groups;
  const Slot packed = packedWeights(lowering, layer.weights, layer.groups, outputs, layer.window.taps(),
                                    !layer.areFiltersColumns);
  const PaddedImages padded(layer.window, layer.channels);
  const auto run = [=, starts = layer.window.isPointwise() ? Ints() : padded.windowStarts(),
                    runs = padded.runs(inputs)](const Frame& frame) {
    const float* x = frame.data(layer.x);
    if (padded.isPadded()) {
      padded.fill(reinterpret_cast<float*>(frame.scratch), layer.threads, [&](std::int64_t pixel, float* to) {
        std::copy_n(x + pixel * layer.channels, layer.window.across.input * layer.channels, to);
      });
      x = reinterpret_cast<float*>(frame.scratch);
    }
    for (std::int64_t group = 0; group < layer.groups; ++group) {
      multiply({x + group * inputs, starts.empty() ? nullptr : starts.data(), layer.channels,
                layer.window.images * layer.window.outputPixels(), runs,
                frame.data(packed) + group * packedCount(inputs * layer.window.taps(), outputs), 0, outputs,
                frame.data(layer.y) + group * outputs, layer.filters,
                layer.tail.finishAt(frame, group * outputs, group * outputs)},
               layer.threads);
    }
  };
  lowering.append({{layer.x, packed, layer.tail.bias, layer.tail.residual},
                   {layer.y},
                   run,
                   padded.isPadded() ? 4 * padded.count() : 0});
}

/// Sixteen products for four outputs, where the plain way takes thirty-six.
class WinogradConvolution {
 public:
  WinogradConvolution(Lowering& lowering, const ConvolutionLayer& layer)
      : layer_(layer),
        runs_(plainRuns(layer.channels)),
        zeros_(layer.channels),
        tiles_(layer.window.winogradTiles()),
        weightStride_(packedCount(layer.channels, layer.filters) + kSkew),
        packed_(lowering.program.add({16, weightStride_})) {
    // Few tiles stay in the cache between the three passes, and many pay for reading large weights.
    const std::int64_t most = layer.channels * layer.filters <= 8192 ? 48 : 192;
    atOnce_ = ceilDivide(tiles_, ceilDivide(tiles_, most));
    const Slot byFilter = layer.filtersAsColumns(lowering);
    lowering.append({{byFilter},
                     {packed_},
                     [layer, byFilter, packed = packed_, stride = weightStride_](const Frame& frame) {
                       kernels::gwWinogradFilters(frame.data(byFilter), layer.channels, layer.filters,
                                                  frame.data(packed), stride);
                     }});
  }

  FusedProgram::Step step() const {
    return {{layer_.x, packed_, layer_.tail.bias, layer_.tail.residual},
            {layer_.y},
            *this,
            4 * laneCount() * layer_.threads};
  }

  void operator()(const Frame& frame) const {
    const std::int64_t parts = ceilDivide(tiles_, atOnce_);
    const int lanes = parts >= 2 * std::int64_t{layer_.threads} ? layer_.threads : 1;
    parallelFor(lanes, lanes, [&](std::int64_t lane, std::int64_t) {
      for (std::int64_t part = parts * lane / lanes; part < parts * (lane + 1) / lanes; ++part)
        runPart(frame, part * atOnce_, reinterpret_cast<float*>(frame.scratch) + lane * laneCount(),
                layer_.threads / lanes);
    });
  }

 private:
  /// Keeps the planes from meeting in the same sets of the cache.
  static constexpr std::int64_t kSkew = 16;

  std::int64_t strideFor(std::int64_t channels) const { return atOnce_ * channels + kSkew; }
  std::int64_t laneCount() const { return 16 * (strideFor(layer_.channels) + strideFor(layer_.filters)); }

  void runPart(const Frame& frame, std::int64_t first, float* inputs, int threads) const {
    const std::int64_t count = std::min(atOnce_, tiles_ - first);
    const std::int64_t channels = layer_.channels;
    const std::int64_t filters = layer_.filters;
    float* sums = inputs + 16 * strideFor(channels);
    const auto tilesOf = [&](std::int64_t width, std::int64_t from, std::int64_t end) {
      return kernels::WinogradTiles{layer_.window.down, layer_.window.across, width,
                                    first + from,       end - from,           strideFor(width)};
    };
    parallelFor(count, threads, [&](std::int64_t from, std::int64_t end) {
      const kernels::WinogradTiles tiles = tilesOf(channels, from, end);
      kernels::gwWinogradInputs(&tiles, frame.data(layer_.x), zeros_.data(), inputs + from * channels);
    });
    parallelFor(16, threads, [&](std::int64_t from, std::int64_t end) {
      for (std::int64_t plane = from; plane < end; ++plane)
        multiply({inputs + plane * strideFor(channels), nullptr, channels, count, runs_,
                  frame.data(packed_) + plane * weightStride_, 0, filters, sums + plane * strideFor(filters),
                  filters},
                 1);
    });
    const kernels::Finish finish = layer_.tail.finishAt(frame);
    parallelFor(count, threads, [&](std::int64_t from, std::int64_t end) {
      const kernels::WinogradTiles tiles = tilesOf(filters, from, end);
      kernels::gwWinogradOutputs(&tiles, sums + from * filters, &finish, frame.data(layer_.y));
    });
  }

  ConvolutionLayer layer_;
  std::vector<kernels::DepthRun> runs_;
  std::vector<float> zeros_;
  std::int64_t tiles_;
  std::int64_t atOnce_ = 1;
  std::int64_t weightStride_;
  Slot packed_;
};

Slot scaledFilters(Lowering& lowering, Slot weights, const std::vector<float>& scales) {
  if (scales.empty()) return weights;
  const Tensor& given = lowering.program.tensor(weights);
  const Tensor scaled = Tensor::allocate(ElementType::Float32, given.shape());
  const std::int64_t length = given.count() / std::ssize(scales);
  for (std::int64_t filter = 0; filter < std::ssize(scales); ++filter)
    kernels::gwScaleAndShift(given.values<float>().data() + filter * length, scales[filter], 0,
                             scaled.writable<float>().data() + filter * length, length);
  return lowering.program.hold(scaled);
}

}  // namespace

bool convolution(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  if (!lowering.isFloats(node.input(0), 3, 4) || !lowering.isFloats(node.input(1), 3, 4) ||
      (call.has(2) && !lowering.isFloats(node.input(2), 1, 1)))
    return false;
  const Shape x = lowering.shapeOf(node.input(0));
  const Shape kernel = lowering.shapeOf(node.input(1));
  const Shape y = lowering.resultShape();
  const std::optional<ImageWindow> window = ImageWindow::of(call, x, y, {kernel.begin() + 2, kernel.end()});
  const std::int64_t groups = call.integer("group");
  const bool isDepthwise = groups == x[1] && groups == y[1] && groups > 1;
  // A packet would be mostly empty.
  if (!window ||
      (isDepthwise ? window->taps() > kernels::ChannelWindows::kMostTaps : groups > 1 && y[1] / groups < 4))
    return false;

  const Node* flip = lowering.pending(node.input(1), "FlipFilters");
  const bool takesFlip = flip && groups == 1 && lowering.attributesOf(*flip).integer("group") == 1;
  const Slot given = takesFlip ? flippedColumns(lowering, flip->input(0)) : lowering.slotOf(node.input(1));
  const bool isConstant = lowering.program.isConstant(given);
  const Slot input = lowering.slotOf(node.input(0), ChannelOrder::Last);
  const Tail tail(lowering, node.output(0), ChannelOrder::Last, lowering.slotOf(node.input(2)),
                  isConstant && !takesFlip);
  const ConvolutionLayer layer{
      *window,
      x[1],
      y[1],
      groups,
      input,
      scaledFilters(lowering, given, tail.scales),
      takesFlip,
      tail,
      lowering.addResult(tail.result, y, ChannelOrder::Last),
      lowering.threadsFor(elementCount(y) * (elementCount(kernel) / y[1]) * (isDepthwise ? 4 : 1))};
  // Its weights are larger, and in training they are transformed at every step.
  const bool suitsWinograd = groups == 1 && window->isDense3By3() && std::min(x[1], y[1]) >= 24 &&
                             window->winogradTiles() >= (isConstant ? 16 : 96);
  if (isDepthwise) {
    addDepthwise(lowering, layer);
  } else {
    suitsWinograd ? lowering.append(WinogradConvolution(lowering, layer).step())
                  : addGathered(lowering, layer);
  }
  return true;
}

}  // namespace gw::fused
