#include "core/ops/families/direct_convolution.h"

#include <array>
#include <map>

#include "core/base/checked_math.h"
#include "core/base/parallel.h"
#include "core/kernels/kernels.h"
#include "core/kernels/window_loops.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

constexpr std::size_t kAxes = 3;

std::int64_t inWholePackets(std::int64_t count) {
  return ceilDivide(count, kernels::kWidestPacket) * kernels::kWidestPacket;
}

/// One axis of the padded input, dealt out into as many phases as the stride, so that each tap reads
/// consecutive elements of one phase.
struct PhasedAxis {
  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t padding = 0;

  std::int64_t extent() const { return output + (kernel - 1) * dilation / stride; }

  /// The part of a phase that is not padding.
  struct Span {
    std::int64_t first;
    std::int64_t count;
    std::int64_t source;
  };
  Span spanOf(std::int64_t phase) const {
    const std::int64_t first = std::max<std::int64_t>(ceilDivide(padding - phase, stride), 0);
    const std::int64_t end = std::min(ceilDivide(input + padding - phase, stride), extent());
    return {first, std::max<std::int64_t>(end - first, 0), first * stride + phase - padding};
  }
};

/// How the channels of one group of one image are laid out for the kernels.
class Staging {
 public:
  explicit Staging(const ConvolutionGeometry& geometry) : channels_(geometry.x[1] / geometry.groups) {
    const std::size_t rank = geometry.window.size();
    if (rank > kAxes) failUnsupported("a convolution over {} axes is not supported", rank);
    for (std::size_t axis = 0; axis < rank; ++axis) {
      const WindowAxis& given = geometry.window[axis];
      axes_[kAxes - rank + axis] = {geometry.x[axis + 2], geometry.y[axis + 2], given.kernel,
                                    given.stride,         given.dilation,       *given.padBefore.number()};
    }
    const std::int64_t phaseSize = elementCount(Ints{axes_[0].extent(), axes_[1].extent(), pitch()});
    Ints tap(kAxes);
    do {
      Position phase{};
      Position start{};
      for (std::size_t axis = 0; axis < kAxes; ++axis) {
        phase[axis] = tap[axis] * axes_[axis].dilation % axes_[axis].stride;
        start[axis] = tap[axis] * axes_[axis].dilation / axes_[axis].stride;
      }
      const auto entry = phases_.try_emplace(phase, checkedMultiply(std::ssize(phases_), phaseSize)).first;
      taps_.push_back(entry->second + offsetOf(start));
    } while (advance(tap, {axes_[0].kernel, axes_[1].kernel, axes_[2].kernel}));
    channelSize_ = checkedMultiply(std::ssize(phases_), phaseSize);
    const std::size_t perChannel = taps_.size();
    for (std::size_t index = perChannel; index < perChannel * channels_; ++index)
      taps_.push_back(taps_[index - perChannel] + channelSize_);
  }

  /// With room for the last packet to read past the end.
  std::int64_t size() const {
    return inWholePackets(checkedMultiply(channels_, channelSize_)) + kernels::kWidestPacket;
  }
  std::int64_t inputSize() const { return channels_ * planeSize(); }
  const Ints& taps() const { return taps_; }
  /// From the first output to the last, gaps included.
  std::int64_t outputSpan() const {
    return offsetOf({axes_[0].output - 1, axes_[1].output - 1, axes_[2].output});
  }

  Ints outputPositions() const {
    Ints positions;
    Ints at(kAxes);
    do {
      positions.push_back(offsetOf({at[0], at[1], at[2]}));
    } while (advance(at, {axes_[0].output, axes_[1].output, axes_[2].output}));
    return positions;
  }

  /// The padding of `staged` is zero already.
  void stage(const float* image, float* staged) const {
    for (const auto& [phase, start] : phases_) {
      const PhasedAxis::Span layers = axes_[0].spanOf(phase[0]);
      const PhasedAxis::Span rows = axes_[1].spanOf(phase[1]);
      const PhasedAxis::Span columns = axes_[2].spanOf(phase[2]);
      if (rows.count == 0 || columns.count == 0) continue;
      for (std::int64_t channel = 0; channel < channels_; ++channel) {
        for (std::int64_t layer = 0; layer < layers.count; ++layer) {
          const std::int64_t firstRow =
              (layers.source + layer * axes_[0].stride) * axes_[1].input + rows.source;
          copyRows(image + channel * planeSize() + firstRow * axes_[2].input + columns.source,
                   staged + channel * channelSize_ + start +
                       offsetOf({layers.first + layer, rows.first, columns.first}),
                   rows.count, columns.count);
        }
      }
    }
  }

  /// Closes the gaps in one channel of the output.
  void unstage(const float* staged, float* plane) const {
    for (std::int64_t layer = 0; layer < axes_[0].output; ++layer) {
      kernels::gwCopyRows(staged + offsetOf({layer, 0, 0}), pitch(),
                          plane + layer * axes_[1].output * axes_[2].output, axes_[2].output, axes_[1].output,
                          axes_[2].output);
    }
  }

 private:
  using Position = std::array<std::int64_t, kAxes>;

  std::int64_t pitch() const { return axes_[2].extent(); }
  std::int64_t planeSize() const { return axes_[0].input * axes_[1].input * axes_[2].input; }
  std::int64_t offsetOf(const Position& at) const {
    return (at[0] * axes_[1].extent() + at[1]) * pitch() + at[2];
  }

  void copyRows(const float* from, float* to, std::int64_t rows, std::int64_t length) const {
    const std::int64_t rowStep = axes_[1].stride * axes_[2].input;
    const std::int64_t step = axes_[2].stride;
    if (step == 1) return kernels::gwCopyRows(from, rowStep, to, pitch(), rows, length);
    for (std::int64_t row = 0; row < rows; ++row, from += rowStep, to += pitch()) {
      for (std::int64_t column = 0; column < length; ++column) to[column] = from[column * step];
    }
  }

  std::array<PhasedAxis, kAxes> axes_;
  std::int64_t channels_;
  std::int64_t channelSize_ = 0;
  /// Where each phase that some tap reads starts.
  std::map<Position, std::int64_t> phases_;
  Ints taps_;
};

float* floatsOf(const Tensor& tensor) {
  return tensor.writable<float>().data();
}

/// Sums the gradients of one group's filters over some images.
class FilterGradientSum {
 public:
  FilterGradientSum(const ConvolutionGeometry& geometry, const Staging& staging)
      : staging_(staging),
        groups_(geometry.groups),
        outputs_(geometry.y[1] / groups_),
        width_(inWholePackets(outputs_)),
        positions_(staging.outputPositions()),
        planeSize_(std::ssize(positions_)),
        // Small planes go several at a time, or reading and writing the sums would take longer than adding.
        imagesAtOnce_(std::clamp<std::int64_t>(256 / planeSize_, 1, geometry.x[0])),
        staged_(zeros(ElementType::Float32, {imagesAtOnce_, staging.size()})),
        byPosition_(zeros(ElementType::Float32, {imagesAtOnce_, planeSize_, width_})),
        sums_(Tensor::allocate(ElementType::Float32, {std::ssize(staging.taps()), width_})) {
    for (std::int64_t index = planeSize_; index < imagesAtOnce_ * planeSize_; ++index)
      positions_.push_back(positions_[index - planeSize_] + staging.size());
  }

  void run(const float* x, const float* dy, std::int64_t images, std::int64_t group, float* weightGradients,
           float* biasGradients) const {
    const std::int64_t taps = std::ssize(staging_.taps());
    std::ranges::fill(sums_.writable<float>(), 0.0F);
    std::fill_n(biasGradients + group * outputs_, outputs_, 0.0F);
    for (std::int64_t first = 0; first < images; first += imagesAtOnce_) {
      const std::int64_t count = std::min(imagesAtOnce_, images - first);
      for (std::int64_t n = 0; n < count; ++n) {
        const std::int64_t part = (first + n) * groups_ + group;
        const float* planes = dy + part * outputs_ * planeSize_;
        staging_.stage(x + part * staging_.inputSize(), floatsOf(staged_) + n * staging_.size());
        for (std::int64_t channel = 0; channel < outputs_; ++channel)
          biasGradients[group * outputs_ + channel] +=
              kernels::gwSum(planes + channel * planeSize_, planeSize_);
        kernels::gwTranspose(planes, planeSize_, outputs_, planeSize_,
                             floatsOf(byPosition_) + n * planeSize_ * width_, width_);
      }
      const kernels::FilterGradient work{
          floatsOf(staged_),     staging_.taps().data(), taps,  positions_.data(), count * planeSize_,
          floatsOf(byPosition_), floatsOf(sums_),        width_};
      kernels::gwAddFilterGradient(&work);
    }
    kernels::gwTranspose(floatsOf(sums_), width_, taps, outputs_, weightGradients + group * outputs_ * taps,
                         taps);
  }

 private:
  const Staging& staging_;
  std::int64_t groups_;
  std::int64_t outputs_;
  std::int64_t width_;
  Ints positions_;
  std::int64_t planeSize_;
  std::int64_t imagesAtOnce_;
  Tensor staged_;
  Tensor byPosition_;
  Tensor sums_;
};

}  // namespace

bool suitsDirectConvolution(const ConvolutionGeometry& geometry) {
  constexpr std::int64_t kMostStaged = 1 << 17;
  if (geometry.window.size() > kAxes ||
      elementCount(geometry.x) / geometry.x[0] / geometry.groups > kMostStaged ||
      std::ranges::all_of(geometry.window, [](const WindowAxis& axis) { return axis.kernel == 1; })) {
    return false;
  }
  const Staging staging(geometry);
  const std::int64_t outputs = elementCount(std::span(geometry.y).subspan(2));
  return staging.size() <= kMostStaged && staging.outputSpan() <= 2 * outputs;
}

void convolveDirectly(const ConvolutionGeometry& geometry, const float* x, const float* weights,
                      const float* bias, float* y, int threads, const Progress& progress) {
  constexpr std::int64_t kChannelsAtOnce = 8;
  const Staging staging(geometry);
  const std::int64_t taps = std::ssize(staging.taps());
  const std::int64_t outputs = geometry.y[1] / geometry.groups;
  const std::int64_t planeSize = elementCount(std::span(geometry.y).subspan(2));
  const std::int64_t length = inWholePackets(staging.outputSpan());
  const std::int64_t blocks = ceilDivide(outputs, kChannelsAtOnce);
  parallelFor(geometry.x[0] * geometry.groups * blocks, threads, [&](std::int64_t first, std::int64_t end) {
    const Tensor staged = zeros(ElementType::Float32, {staging.size()});
    const Tensor filtered =
        Tensor::allocate(ElementType::Float32, {std::min(outputs, kChannelsAtOnce), length});
    for (std::int64_t task = first; task < end; ++task) {
      progress.throwIfCancelled();
      const std::int64_t part = task / blocks;
      const std::int64_t channel = task % blocks * kChannelsAtOnce;
      const std::int64_t filter = part % geometry.groups * outputs + channel;
      if (task == first || channel == 0) staging.stage(x + part * staging.inputSize(), floatsOf(staged));
      const kernels::Filtering work{floatsOf(staged),
                                    staging.taps().data(),
                                    taps,
                                    weights + filter * taps,
                                    bias + filter,
                                    std::min(kChannelsAtOnce, outputs - channel),
                                    floatsOf(filtered),
                                    length};
      kernels::gwFilter(&work);
      for (std::int64_t n = 0; n < work.channels; ++n)
        staging.unstage(work.out + n * length, y + (part * outputs + channel + n) * planeSize);
    }
  });
}

void findFilterGradients(const ConvolutionGeometry& geometry, const float* x, const float* dy,
                         float* weightGradients, float* biasGradients, int threads) {
  const Staging staging(geometry);
  const std::int64_t images = geometry.x[0];
  const std::int64_t filters = geometry.y[1];
  const std::int64_t weights = filters * std::ssize(staging.taps());
  const std::int64_t parts = std::min<std::int64_t>(threads, images);
  const Tensor others = Tensor::allocate(ElementType::Float32, {parts - 1, weights + filters});
  const auto resultOf = [&](std::int64_t part) {
    return floatsOf(others) + (part - 1) * (weights + filters);
  };
  parallelFor(parts, threads, [&](std::int64_t part, std::int64_t) {
    const std::int64_t first = images * part / parts;
    const FilterGradientSum sum(geometry, staging);
    for (std::int64_t group = 0; group < geometry.groups; ++group) {
      sum.run(x + first * (elementCount(geometry.x) / images),
              dy + first * (elementCount(geometry.y) / images), images * (part + 1) / parts - first, group,
              part == 0 ? weightGradients : resultOf(part),
              part == 0 ? biasGradients : resultOf(part) + weights);
    }
  });
  for (std::int64_t part = 1; part < parts; ++part) {
    using kernels::Binary;
    kernels::gwMapBinary(Binary::Add, weightGradients, 1, resultOf(part), 1, weightGradients, weights);
    kernels::gwMapBinary(Binary::Add, biasGradients, 1, resultOf(part) + weights, 1, biasGradients, filters);
  }
}

}  // namespace gw
