#pragma once

#include <array>
#include <map>

#include "core/base/checked_math.h"
#include "core/kernels/window_loops.h"
#include "core/ops/windows/direct_convolution.h"
#include "core/tensor/strided.h"

/// The padded copy of an image that direct convolutions and their gradients read.
namespace gw::staged {

inline constexpr std::size_t kAxes = 3;

inline std::int64_t inWholePackets(std::int64_t count) {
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
  std::int64_t channels() const { return channels_; }
  std::int64_t channelSize() const { return channelSize_; }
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

inline float* floatsOf(const Tensor& tensor) {
  return tensor.writable<float>().data();
}

}  // namespace gw::staged
