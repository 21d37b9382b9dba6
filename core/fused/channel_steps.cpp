// Pools and norms that keep their channels last.
#include "core/base/parallel.h"
#include "core/fused/layer_parts.h"
#include "core/fused/rules.h"

namespace gw::fused {
namespace {

std::optional<ImageWindow> poolWindowOf(const Lowering& lowering, const Call& call, ValueId x,
                                        const Shape& y) {
  if (!lowering.isFloats(x, 3, 4) || !lowering.prefersChannelsLast(x)) return std::nullopt;
  const std::optional<ImageWindow> window =
      ImageWindow::of(call, lowering.shapeOf(x), y, call.required<Ints>("kernel_shape"));
  return window && window->taps() <= kernels::ChannelWindows::kMostTaps ? window : std::nullopt;
}

bool areByChannel(const Lowering& lowering, const Node& node, std::size_t first, std::int64_t channels) {
  return std::all_of(
      node.inputs.begin() + static_cast<std::ptrdiff_t>(first), node.inputs.end(),
      [&](ValueId id) { return lowering.isFloats(id, 1, 1) && lowering.shapeOf(id).front() == channels; });
}

/// For each channel the mean, then the variance, then the inverse deviation.
Slot statisticsOf(Lowering& lowering, ValueId input, float epsilon) {
  Slot& known = lowering.batchStatistics[{input, epsilon}];
  if (known) return known;
  const Slot x = lowering.slotOf(input, ChannelOrder::Last);
  const std::int64_t channels = lowering.program.shapeOf(x).back();
  const Slot statistics = known = lowering.program.add({3, channels});
  const auto run = [=](const Frame& frame) {
    auto* sums = reinterpret_cast<double*>(frame.scratch);
    float* means = frame.data(statistics);
    const std::int64_t rows = frame.tensor(x).count() / channels;
    const auto sumAround = [&](const float* centres, std::int64_t count) {
      std::fill_n(sums, 2 * channels, 0.0);
      kernels::gwSumByChannel({frame.data(x), centres}, {frame.data(x), centres}, count, channels, sums,
                              sums + channels);
      for (std::int64_t channel = 0; channel < channels; ++channel) {
        const double shift = sums[channel] / static_cast<double>(count);
        const double variance =
            std::max(sums[channels + channel] / static_cast<double>(count) - shift * shift, 0.0);
        means[channel] = static_cast<float>(centres[channel] + shift);
        means[channels + channel] = static_cast<float>(variance);
        means[2 * channels + channel] = static_cast<float>(1 / std::sqrt(variance + epsilon));
      }
    };
    // The mean of the first rows is near enough to keep the squares from cancelling.
    sumAround(frame.data(x), std::min<std::int64_t>(rows, 256));
    sumAround(means, rows);
  };
  lowering.append({{x}, {statistics}, run, 16 * channels});
  return statistics;
}

void combineRows(const Frame& frame, kernels::ByChannel a, kernels::ByChannel b, kernels::Finish finish,
                 Slot y, int threads) {
  const std::int64_t channels = frame.tensor(y).shape().back();
  parallelFor(frame.tensor(y).count() / channels, threads, [&](std::int64_t first, std::int64_t end) {
    const auto from = [&](const float* values) { return values ? values + first * channels : nullptr; };
    kernels::Finish own = finish;
    own.residual = from(finish.residual);
    kernels::gwCombineByChannel({from(a.values), a.numbers, a.gate}, {from(b.values), b.numbers}, &own,
                                end - first, channels, frame.data(y) + first * channels);
  });
}

/// The gradient that reaches a BatchNormalization, perhaps still to pass the Relu or the Clip after that.
struct GatedGradient {
  GatedGradient(Lowering& lowering, ValueId gradient, ValueId x) : value(gradient) {
    for (const char* opType : {"ReluGrad", "ClipGrad"}) {
      const Node* node = lowering.pending(gradient, opType);
      const auto found = lowering.boundedNorms.find(node ? node->input(1) : ValueId());
      if (found == lowering.boundedNorms.end() || found->second.x != x ||
          !lowering.isFloats(node->input(0), 2, 4) || lowering.shapeOf(node->input(0)) != lowering.shapeOf(x))
        continue;
      const Attributes bounds = lowering.attributesOf(*node);
      if (bounds.valueOr("min", 0.0F) != found->second.low ||
          bounds.valueOr("max", INFINITY) != found->second.high)
        continue;
      value = node->input(0);
      norm = found->second;
    }
  }

  std::optional<kernels::Gate> gateAt(const Frame& frame) const {
    if (!norm.x) return std::nullopt;
    return kernels::Gate{frame.data(norm.factors), frame.data(norm.bias), norm.low, norm.high};
  }

  ValueId value;
  Lowering::BoundedNorm norm;
};

}  // namespace

bool largestPool(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  const std::optional<ImageWindow> found =
      poolWindowOf(lowering, call, node.input(0), lowering.resultShape());
  if (!found || node.output(1)) return false;
  const std::int64_t channels = lowering.resultShape()[1];
  const Slot x = lowering.slotOf(node.input(0), ChannelOrder::Last);
  const Slot y = lowering.addResult(node.output(0), lowering.resultShape(), ChannelOrder::Last);
  lowering.append(
      {{x},
       {y},
       [=, window = *found,
        threads = lowering.threadsFor(16 * elementCount(lowering.resultShape()))](const Frame& frame) {
         forEachBand(window, threads, [&](std::int64_t image, std::int64_t first, std::int64_t end) {
           const kernels::ChannelWindows rows = window.rows(channels, first, end);
           kernels::gwPoolLargest(
               &rows, frame.data(x) + image * window.inputPixels() * channels,
               frame.data(y) + (image * window.down.output + first) * window.across.output * channels);
         });
       }});
  return true;
}

bool largestPoolGradient(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  if (!lowering.isFloats(node.input(0), 3, 4)) return false;
  const std::optional<ImageWindow> found =
      poolWindowOf(lowering, call, node.input(1), lowering.shapeOf(node.input(0)));
  if (!found) return false;
  const std::int64_t channels = lowering.resultShape()[1];
  const Slot dy = lowering.slotOf(node.input(0), ChannelOrder::Last);
  const Slot x = lowering.slotOf(node.input(1), ChannelOrder::Last);
  const Slot dx = lowering.addResult(node.output(0), lowering.resultShape(), ChannelOrder::Last);
  lowering.append(
      {{dy, x},
       {dx},
       [=, window = *found,
        threads = lowering.threadsFor(4 * elementCount(lowering.resultShape()))](const Frame& frame) {
         const kernels::ChannelWindows rows = window.rows(channels, 0, window.down.output);
         const std::int64_t size = window.inputPixels() * channels;
         parallelFor(window.images, threads, [&](std::int64_t first, std::int64_t end) {
           for (std::int64_t image = first; image < end; ++image) {
             std::fill_n(frame.data(dx) + image * size, size, 0.0F);
             kernels::gwUnpoolLargest(&rows, frame.data(x) + image * size,
                                      frame.data(dy) + image * window.outputPixels() * channels,
                                      frame.data(dx) + image * size);
           }
         });
       }});
  return true;
}

bool globalAverage(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  if (!lowering.isFloats(node.input(0), 3, 4) || !lowering.prefersChannelsLast(node.input(0))) return false;
  const Shape shape = lowering.resultShape();
  const std::int64_t channels = shape[1];
  const std::int64_t pixels = elementCount(lowering.shapeOf(node.input(0))) / elementCount(shape);
  const Slot x = lowering.slotOf(node.input(0), ChannelOrder::Last);
  const Slot y = lowering.addResult(node.output(0), shape, ChannelOrder::Plain);
  // Each part is summed by itself, so that the result is the same on any number of threads.
  const std::int64_t parts = std::clamp<std::int64_t>(pixels / 16, 1, 8);
  const auto run = [=, zeros = std::vector<float>(channels),
                    threads = lowering.threadsFor(8 * pixels * channels)](const Frame& frame) {
    auto* sums = reinterpret_cast<double*>(frame.scratch);
    for (std::int64_t image = 0; image < shape[0]; ++image) {
      std::fill_n(sums, parts * channels, 0.0);
      parallelFor(parts, threads, [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t part = first; part < end; ++part) {
          const std::int64_t row = pixels * part / parts;
          kernels::gwSumByChannel({frame.data(x) + (image * pixels + row) * channels, zeros.data()}, {},
                                  pixels * (part + 1) / parts - row, channels, sums + part * channels,
                                  nullptr);
        }
      });
      for (std::int64_t at = (parts - 1) * channels; at-- > 0;) sums[at] += sums[at + channels];
      std::transform(sums, sums + channels, frame.data(y) + image * channels,
                     [=](double sum) { return static_cast<float>(sum / static_cast<double>(pixels)); });
    }
  };
  lowering.append({{x}, {y}, run, 8 * parts * channels});
  return true;
}

bool batchNorm(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  const bool isTraining = call.flag("training_mode");
  if (!lowering.isFloats(node.input(0), 2, 4) || !node.output(0) || !call.flag("spatial") ||
      (!isTraining && (node.outputs.size() > 1 || !lowering.prefersChannelsLast(node.input(0)))))
    return false;
  const Shape shape = lowering.resultShape();
  const std::int64_t channels = shape[1];
  if (node.inputs.size() != 5 || !areByChannel(lowering, node, 1, channels)) return false;
  const float epsilon = call.real("epsilon");
  const Slot x = lowering.slotOf(node.input(0), ChannelOrder::Last);
  const Slot scale = lowering.slotOf(node.input(1));
  const Slot shift = lowering.slotOf(node.input(2));
  const std::array running{lowering.slotOf(node.input(3)), lowering.slotOf(node.input(4))};
  const Slot found = isTraining ? statisticsOf(lowering, node.input(0), epsilon) : Slot();
  const Slot factors = lowering.program.add({channels});
  const Slot bias = lowering.program.add({channels});
  lowering.append({{scale, shift, running[0], running[1], found}, {factors, bias}, [=](const Frame& frame) {
                     const float* means = frame.data(found ? found : running[0]);
                     const float* variances = found ? means + channels : frame.data(running[1]);
                     for (std::int64_t channel = 0; channel < channels; ++channel) {
                       const double factor =
                           frame.data(scale)[channel] / std::sqrt(double{variances[channel]} + epsilon);
                       frame.data(factors)[channel] = static_cast<float>(factor);
                       frame.data(bias)[channel] =
                           static_cast<float>(frame.data(shift)[channel] - means[channel] * factor);
                     }
                   }});
  for (const std::int64_t side : {0, 1}) {
    if (!isTraining || !node.output(side + 1)) continue;
    const Slot blended = lowering.addResult(node.output(side + 1), {channels}, ChannelOrder::Plain);
    lowering.append(
        {{running.at(side), found}, {blended}, [=, momentum = call.real("momentum")](const Frame& frame) {
           kernels::gwCombine(frame.data(running.at(side)), momentum, frame.data(found) + side * channels,
                              1 - momentum, 0, frame.data(blended), channels);
         }});
  }
  const Tail tail(lowering, node.output(0), ChannelOrder::Last, bias, false);
  const Slot y = lowering.addResult(tail.result, shape, ChannelOrder::Last);
  if (!tail.residual && !tail.isSwish)
    lowering.boundedNorms[tail.result] = {node.input(0), factors, bias, tail.low, tail.high};
  lowering.append({{x, factors, bias, tail.residual},
                   {y},
                   [=, threads = lowering.threadsFor(8 * elementCount(shape))](const Frame& frame) {
                     combineRows(frame, {frame.data(x), frame.data(factors)}, {}, tail.finishAt(frame), y,
                                 threads);
                   }});
  return true;
}

bool batchNormGradient(Lowering& lowering, const Call& call) {
  const Node& node = call.node();
  if (!lowering.isFloats(node.input(0), 2, 4) || !lowering.isFloats(node.input(1), 2, 4)) return false;
  const Shape shape = lowering.shapeOf(node.input(1));
  const std::int64_t channels = shape[1];
  if (!areByChannel(lowering, node, 2, channels)) return false;
  const std::int64_t rows = elementCount(shape) / channels;
  const GatedGradient gated(lowering, node.input(0), node.input(1));
  const Slot dy = lowering.slotOf(gated.value, ChannelOrder::Last);
  const Slot x = lowering.slotOf(node.input(1), ChannelOrder::Last);
  const Slot scale = lowering.slotOf(node.input(2));
  const Slot statistics = statisticsOf(lowering, node.input(1), call.real("epsilon"));
  const Slot ofScale = lowering.addResult(node.output(1), {channels}, ChannelOrder::Plain);
  const Slot ofShift = lowering.addResult(node.output(2), {channels}, ChannelOrder::Plain);
  // The input's gradient is dy and x, each times a number of its channel, plus a third.
  const Slot factors = lowering.program.add({3, channels});
  const auto sum = [=, zeros = std::vector<float>(channels)](const Frame& frame) {
    auto* sums = reinterpret_cast<double*>(frame.scratch);
    std::fill_n(sums, 2 * channels, 0.0);
    const float* means = frame.data(statistics);
    const std::optional<kernels::Gate> gate = gated.gateAt(frame);
    kernels::gwSumByChannel({frame.data(dy), zeros.data(), gate ? &*gate : nullptr}, {frame.data(x), means},
                            rows, channels, sums, sums + channels);
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      const double inverse = means[2 * channels + channel];
      const double ofDy = frame.data(scale)[channel] * inverse;
      const double ofX = -ofDy * inverse * inverse * sums[channels + channel] / static_cast<double>(rows);
      frame.data(ofScale)[channel] = static_cast<float>(sums[channels + channel] * inverse);
      frame.data(ofShift)[channel] = static_cast<float>(sums[channel]);
      frame.data(factors)[channel] = static_cast<float>(ofDy);
      frame.data(factors)[channels + channel] = static_cast<float>(ofX);
      frame.data(factors)[2 * channels + channel] =
          static_cast<float>(-ofDy * sums[channel] / static_cast<double>(rows) - ofX * means[channel]);
    }
  };
  lowering.append({{dy, x, scale, statistics, gated.norm.factors, gated.norm.bias},
                   {ofScale, ofShift, factors},
                   sum,
                   16 * channels});
  const Slot dx = lowering.addResult(node.output(0), shape, ChannelOrder::Last);
  const auto combine = [=, threads = lowering.threadsFor(8 * elementCount(shape))](const Frame& frame) {
    const float* numbers = frame.data(factors);
    const std::optional<kernels::Gate> gate = gated.gateAt(frame);
    combineRows(frame, {frame.data(dy), numbers, gate ? &*gate : nullptr},
                {frame.data(x), numbers + channels}, {numbers + 2 * channels}, dx, threads);
  };
  lowering.append({.reads = {dy, x, factors, gated.norm.factors, gated.norm.bias},
                   .writes = {dx},
                   .run = combine,
                   .inPlaceReads = 2});
  return true;
}

}  // namespace gw::fused
