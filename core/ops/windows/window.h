#pragma once

#include <vector>

#include "core/ops/call.h"

namespace gw {

/// How a convolution's or a pool's window moves along one spatial axis.
struct WindowAxis {
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  Dim padBefore;
  Dim padAfter;
  Dim output;

  Dim span() const { return Dim(kernel - 1) * dilation + 1; }
};

using Window = std::vector<WindowAxis>;

/// What every operator with a window has.
inline constexpr const char* kWindowAttributes = "auto_pad = 'NOTSET', pads strides: ints?";
inline constexpr const char* kConvolutionAttributes =
    "auto_pad = 'NOTSET', group = 1, dilations kernel_shape pads strides: ints?";

/// `input` is N×C×spatial. Reads strides, dilations, pads, auto_pad and ceil_mode.
Window slidingWindow(const Attributes& node, const Dims& input, const Ints& kernel);

/// The same for ConvTranspose, where the window moves over the output.
Window transposedWindow(const Attributes& node, const Dims& input, const Ints& kernel);

Dims windowedShape(const Dim& batch, const Dim& channels, const Window& window);

}  // namespace gw
