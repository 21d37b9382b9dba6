#pragma once

#include "core/fused/lowering.h"
#include "core/kernels/layer_loops.h"

/// What the steps of layers share.
namespace gw::fused {

using Frame = FusedProgram::Frame;

/// The nodes after a layer that its last pass does too: a BatchNormalization or a bias, a residual, and a
/// Relu, a Clip or a swish.
struct Tail {
  /// With `takesScale`, the layer multiplies its constant weights by `scales`. `ownBias` may be empty.
  Tail(Lowering& lowering, ValueId output, ChannelOrder layout, Slot ownBias, bool takesScale);

  /// For the part of the result from that element and that channel on.
  kernels::Finish finishAt(const Frame& frame, std::int64_t place = 0, std::int64_t channel = 0) const;

  /// Of the last of those nodes.
  ValueId result;
  /// For each channel; empty without a BatchNormalization.
  std::vector<float> scales;
  Slot bias;
  Slot residual;
  float low = -INFINITY;
  float high = INFINITY;
  bool isSwish = false;

 private:
  void takeBatchNorm(Lowering& lowering, std::int64_t channels);
  bool takeSwish(Lowering& lowering);
  void takeAddend(Lowering& lowering, ChannelOrder layout, std::int64_t channels);
};

/// Of a Relu, or of a Clip whose bounds are constant and in order.
std::optional<std::pair<float, float>> boundsOf(Lowering& lowering, const Node& node);

/// A window over a batch of images, of which a signal is one with a single row.
struct ImageWindow {
  /// Nothing for more than two axes, or where padding would dwarf the image.
  static std::optional<ImageWindow> of(const Attributes& node, const Shape& x, const Shape& y,
                                       const Ints& kernel, bool isTransposed = false);

  std::int64_t taps() const { return down.kernel * across.kernel; }
  std::int64_t inputPixels() const { return down.input * across.input; }
  std::int64_t outputPixels() const { return down.output * across.output; }
  bool isPointwise() const {
    return taps() == 1 && down.stride * across.stride == 1 && down.pad + across.pad == 0 &&
           inputPixels() == outputPixels();
  }
  bool isDense3By3() const;
  std::int64_t winogradTiles() const { return images * ((down.output + 1) / 2) * ((across.output + 1) / 2); }
  kernels::ChannelWindows rows(std::int64_t channels, std::int64_t first, std::int64_t end) const {
    return {down, across, channels, first, end};
  }

  std::int64_t images = 1;
  kernels::WindowWay down;
  kernels::WindowWay across;
};

/// Images with their padding around them, so that every window is whole.
struct PaddedImages {
  /// `pitch` is the number of elements that a pixel takes there.
  PaddedImages(const ImageWindow& of, std::int64_t pixelPitch);

  bool isPadded() const { return height != window.down.input || width != window.across.input; }
  std::int64_t count() const { return window.images * height * width * pitch; }
  /// Of each output pixel's window.
  Ints windowStarts() const;
  /// Of `length` elements at each tap.
  std::vector<kernels::DepthRun> runs(std::int64_t length) const;
  /// Zeroes the padding, and calls `copy(first pixel, place)` for each row of the images.
  void fill(float* padded, int threads, const std::function<void(std::int64_t, float*)>& copy) const;

  ImageWindow window;
  std::int64_t pitch;
  std::int64_t height;
  std::int64_t width;
};

/// In pieces that the product's cache blocks can take.
void addRun(std::vector<kernels::DepthRun>& runs, std::int64_t offset, std::int64_t length);
std::vector<kernels::DepthRun> plainRuns(std::int64_t length);

std::int64_t packedCount(std::int64_t depth, std::int64_t columns);
/// Packs `groups` matrices of columns × (channels × taps), or without `isTransposed` one of depth × columns.
Slot packedWeights(Lowering& lowering, Slot weights, std::int64_t groups, std::int64_t columns,
                   std::int64_t taps, bool isTransposed = true);
/// A matrix with that many rows, transposed.
Slot transposedMatrix(Lowering& lowering, Slot matrix, std::int64_t rows);

/// Divides the rows or the columns among the threads. No sum depends on how.
void multiply(const kernels::LayerProduct& product, int threads);

/// Sums of aᵀ × b over rows that come a few at a time, so that their copies stay in the cache.
struct TransposedProduct {
  static constexpr std::int64_t kMostRows = 256;
  static constexpr std::int64_t kPitch = kMostRows + 16;

  std::int64_t scratchCount() const { return aWidth * kPitch + packedCount(kMostRows, bWidth); }
  void add(const float* a, const float* b, std::int64_t rows, bool isFirst, float* sums, float* scratch,
           int threads) const;

  std::int64_t aWidth;
  std::int64_t bWidth;
};

/// Calls `visit(image, first row, end row)` for parts of a batch's output.
void forEachBand(const ImageWindow& window, int threads,
                 const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& visit);

}  // namespace gw::fused
