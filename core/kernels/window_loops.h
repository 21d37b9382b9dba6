#pragma once

#include <cstdint>

/// The inner loops of convolutions and pools. Each tap of a filter reads the input at an offset of its own.
namespace gw::kernels {

/// The widest vector of any instruction set. Lengths that these loops round up are multiples of it.
inline constexpr std::int64_t kWidestPacket = 16;

/// out[channel][n] = bias[channel] + Σ weights[channel][tap] × in[taps[tap] + n]
struct Filtering {
  const float* in;
  const std::int64_t* taps;
  std::int64_t tapCount;
  const float* weights;
  const float* bias;
  std::int64_t channels;
  float* out;
  /// A multiple of kWidestPacket.
  std::int64_t length;
};

/// sums[tap][channel] += Σ in[taps[tap] + positions[n]] × gradients[n][channel]
struct FilterGradient {
  const float* in;
  const std::int64_t* taps;
  std::int64_t tapCount;
  const std::int64_t* positions;
  std::int64_t positionCount;
  const float* gradients;
  float* sums;
  /// A multiple of kWidestPacket.
  std::int64_t channels;
};

/// sums[filter][tap][channel] += Σ gradients[filter][n] × in[taps[tap] + positions[n] + channel], over the
/// gradients that are not zero.
struct SparseFilterGradient {
  const float* in;
  const std::int64_t* taps;
  std::int64_t tapCount;
  const std::int32_t* positions;
  std::int64_t positionCount;
  const float* gradients;
  std::int64_t filters;
  float* sums;
  /// A multiple of kWidestPacket.
  std::int64_t channels;
};

/// Planes that a window of 2×2 covers without overlap. An odd last row or column is left over.
struct PairedPlanes {
  static constexpr std::int64_t kLeastWidth = 8;

  const float* x;
  std::int64_t count;
  std::int64_t height;
  std::int64_t width;
};

#pragma GCC visibility push(default)
extern "C" {

void gwFilter(const Filtering* filtering);
void gwAddFilterGradient(const FilterGradient* gradient);
void gwAddSparseFilterGradient(const SparseFilterGradient* gradient);

/// Quick for short rows.
void gwCopyRows(const float* from, std::int64_t fromStride, float* to, std::int64_t toStride,
                std::int64_t rows, std::int64_t length);

void gwPoolPairs(const PairedPlanes* planes, float* y);
/// Each window's gradient goes to its first largest element. What is left over is not written.
void gwUnpoolPairs(const PairedPlanes* planes, const float* dy, float* dx);
}
#pragma GCC visibility pop

}  // namespace gw::kernels
