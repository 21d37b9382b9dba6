#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "core/kernels/kernels.h"

/// The loops of layers whose channels come last, and whose weights are packed beforehand.
#pragma GCC visibility push(default)
namespace gw::kernels {

/// What happens to a sum before it is stored, in this order. The arrays may be null.
struct Finish {
  const float* bias = nullptr;
  /// Laid out as the result is.
  const float* residual = nullptr;
  float low = -INFINITY;
  float high = INFINITY;
  /// x × sigmoid(x), in place of the bounds.
  bool isSwish = false;
};

/// From floats to bytes: round(clamp(value, low, high)) + zero. The bounds keep the result within its type.
struct Rounding {
  float low;
  float high;
  std::int32_t zero;
};

/// From sums of integers to bytes, through (sum + bias) × scale + offset, each by column.
struct Requantizing {
  const std::int32_t* bias;
  const float* scales;
  const float* offsets;
  Rounding rounding;
};

/// Some neighbouring elements of a row, from where that starts.
struct DepthRun {
  /// So that a panel of weights that deep stays in the first-level cache.
  static constexpr std::int64_t kLongest = 320;

  std::int64_t offset;
  std::int64_t length;
};

/// Rows, each gathered from runs, times packed columns. An element has 32 bits: a float, or with
/// `requantizing` two integers of 16.
struct LayerProduct {
  const void* a;
  /// Where each row starts; null for every `rowStride` elements.
  const std::int64_t* rowStarts;
  std::int64_t rowStride;
  std::int64_t rows;
  std::span<const DepthRun> runs;
  const void* packed;
  /// The first is a multiple of the panel's width.
  std::int64_t firstColumn;
  std::int64_t endColumn;
  /// Floats, or bytes with `requantizing`.
  void* c;
  std::int64_t cStride;
  Finish finish;
  const Requantizing* requantizing = nullptr;
};

/// A window's way along one axis of an image.
struct WindowWay {
  std::int64_t input = 1;
  std::int64_t output = 1;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t pad = 0;

  std::int64_t sourceOf(std::int64_t position, std::int64_t tap) const {
    return position * stride + tap * dilation - pad;
  }
};

/// A window over each channel by itself, for some rows of one image's output.
struct ChannelWindows {
  static constexpr std::int64_t kMostTaps = 256;

  WindowWay down;
  WindowWay across;
  std::int64_t channels;
  std::int64_t firstRow;
  std::int64_t endRow;
};

/// Tiles of 2×2 outputs, numbered through a batch, for Winograd's F(2×2, 3×3). Transformed, they are 16
/// planes of tiles × channels.
struct WinogradTiles {
  WindowWay down;
  WindowWay across;
  std::int64_t channels;
  std::int64_t first;
  std::int64_t count;
  std::int64_t planeStride;
};

/// Open where b × factor + shift, each by channel, lies strictly between the bounds.
struct Gate {
  const float* factors;
  const float* shifts;
  float low;
  float high;
};

/// A matrix of rows × channels, and a number for each channel.
struct ByChannel {
  const float* values;
  const float* numbers;
  /// Only for the first operand, whose values count as zero where it is closed.
  const Gate* gate = nullptr;
};

extern "C" {

std::int64_t gwPanelWidth();

/// Into panels of depth × the panel's width, of which the last is filled up with zeros. Row tap × channels +
/// channel comes from row channel × taps + tap of b, as a convolution stores them.
void gwPackColumns(const Operand<float>* b, std::int64_t taps, std::int64_t channels, std::int64_t columns,
                   float* packed);
void gwMultiplyLayer(const LayerProduct* product);

/// Weights are taps × channels. `y` and the residual begin at the first row.
void gwFilterChannels(const ChannelWindows* windows, const float* x, const float* weights,
                      const Finish* finish, float* y);
void gwPoolLargest(const ChannelWindows* windows, const float* x, float* y);
/// These three add to what is there.
void gwSpreadChannels(const ChannelWindows* windows, const float* dy, const float* weights, float* dx);
void gwSumChannelFilters(const ChannelWindows* windows, const float* x, const float* dy, float* sums);
void gwUnpoolLargest(const ChannelWindows* windows, const float* x, const float* dy, float* dx);

/// From (channels × 9) × filters to 16 packed matrices of `planeStride` floats.
void gwWinogradFilters(const float* weights, std::int64_t channels, std::int64_t filters, float* packed,
                       std::int64_t planeStride);
/// `zeros` has one for each channel.
void gwWinogradInputs(const WinogradTiles* tiles, const float* x, const float* zeros, float* planes);
void gwWinogradOutputs(const WinogradTiles* tiles, const float* planes, const Finish* finish, float* y);
/// The transposes of those for outputs and filters. The last gives filters × 9 × channels from 16 planes of
/// filters × channels.
void gwWinogradGradients(const WinogradTiles* tiles, const float* dy, const float* zeros, float* planes);
void gwWinogradFilterGradients(const float* planes, std::int64_t planeStride, std::int64_t filters,
                               std::int64_t channels, float* sums);

/// For each channel, adds Σ (a − its number) and Σ (a − its number) × (b − its number). `products` may be
/// null.
void gwSumByChannel(ByChannel a, ByChannel b, std::int64_t rows, std::int64_t channels, double* sums,
                    double* products);
/// a × its number + b × its number, and then the finish. `b` may be null.
void gwCombineByChannel(ByChannel a, ByChannel b, const Finish* finish, std::int64_t rows,
                        std::int64_t channels, float* y);

/// Bytes are signed or not. These give (x − zero) × scale, x − zero, and the rounding of x ÷ scale.
void gwDequantize(const void* x, bool isSigned, std::int32_t zero, float scale, float* y, std::int64_t count);
void gwWiden(const void* x, bool isSigned, std::int32_t zero, std::int16_t* y, std::int64_t count);
void gwQuantize(const float* x, float scale, Rounding rounding, void* y, std::int64_t count);
/// Of sums that floats hold exactly.
void gwRequantize(const float* sums, const Requantizing* how, std::int64_t rows, std::int64_t channels,
                  void* y);
}

}  // namespace gw::kernels
#pragma GCC visibility pop
