#include "core/kernels/window_loops.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "core/kernels/non_zeros.h"
#include "core/kernels/packets.h"

// Only functions that are private to this file take vectors by value.
#pragma GCC diagnostic ignored "-Wpsabi"

namespace gw::kernels {
namespace {

// Tensors of images outgrow the nearer caches, and the processor does not fetch across pages by itself.
constexpr Index kAhead = 512;
constexpr bool kHasManyRegisters = kLanes == 16;
constexpr int kFilterRows = kHasManyRegisters ? 8 : 4;
constexpr int kGradientPackets = kHasManyRegisters ? 4 : 2;

template <int Packets>
void filterTile(const Filtering& f, Index channel, Index at) {
  using namespace Eigen::internal;
  if constexpr (Packets > 1) {
    if (f.length - at < Packets * kLanes) return filterTile<Packets - 1>(f, channel, at);
  }
  std::array<const float*, kFilterRows> weights{};
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): as a template argument a packet loses its alignment
  Packet sums[kFilterRows][Packets];
#pragma GCC unroll 8
  for (int row = 0; row < kFilterRows; ++row) {
    // Missing channels repeat the last one, and are not stored.
    const Index own = std::min(channel + row, f.channels - 1);
    weights[row] = f.weights + own * f.tapCount;
    for (Packet& sum : sums[row]) sum = pset1<Packet>(f.bias[own]);
  }
#pragma GCC unroll 3
  for (Index tap = 0; tap < f.tapCount; ++tap) {
    const float* in = f.in + at + f.taps[tap];
#pragma GCC unroll 8
    for (int row = 0; row < kFilterRows; ++row) {
      const Packet factor = pset1<Packet>(weights[row][tap]);
#pragma GCC unroll 8
      for (int n = 0; n < Packets; ++n)
        sums[row][n] = pmadd(factor, ploadu<Packet>(in + n * kLanes), sums[row][n]);
    }
  }
  const Index rows = f.channels - channel;
  const Index length = f.length;
  float* out = f.out + channel * length + at;
#pragma GCC unroll 8
  for (int row = 0; row < kFilterRows; ++row) {
    if (row >= rows) break;
#pragma GCC unroll 8
    for (int n = 0; n < Packets; ++n) pstoreu(out + row * length + n * kLanes, sums[row][n]);
  }
}

template <int Packets>
void addGradientColumns(const FilterGradient g, Index channel) {
  using namespace Eigen::internal;
  if constexpr (Packets > 1) {
    if (g.channels - channel < Packets * kLanes) return addGradientColumns<Packets - 1>(g, channel);
  }
  // Nine suits filters of 3×3, where the registers allow it.
  constexpr int kRows = Packets * 2 <= kGradientPackets ? 9 : 6;
  for (Index tap = 0; tap < g.tapCount; tap += kRows) {
    std::array<const float*, kRows> in{};
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): as a template argument a packet loses its alignment
    Packet sums[kRows][Packets];
#pragma GCC unroll 9
    for (int row = 0; row < kRows; ++row) {
      in[row] = g.in + g.taps[std::min(tap + row, g.tapCount - 1)];
      for (Packet& sum : sums[row]) sum = pset1<Packet>(0);
    }
    const float* gradients = g.gradients + channel;
    for (Index at = 0; at < g.positionCount; ++at, gradients += g.channels) {
      const Index position = g.positions[at];
#pragma GCC unroll 9
      for (int row = 0; row < kRows; ++row) {
        const Packet factor = pset1<Packet>(in[row][position]);
#pragma GCC unroll 8
        for (int n = 0; n < Packets; ++n)
          sums[row][n] = pmadd(factor, ploadu<Packet>(gradients + n * kLanes), sums[row][n]);
      }
    }
#pragma GCC unroll 9
    for (int row = 0; row < kRows; ++row) {
      if (tap + row >= g.tapCount) break;
#pragma GCC unroll 8
      for (int n = 0; n < Packets; ++n) {
        float* sum = g.sums + (tap + row) * g.channels + channel + n * kLanes;
        pstoreu(sum, padd(ploadu<Packet>(sum), sums[row][n]));
      }
    }
  }
}

/// Some of one filter's gradients that are not zero.
struct GradientTerms {
  static constexpr Index kMost = 1024;

  std::array<float, kMost + kWidestPacket> factors;
  std::array<std::int32_t, kMost + kWidestPacket> positions;
  Index count;
};

/// For one packet of channels under that many taps, or fewer if the filter ends.
template <int Taps>
void addGradientTerms(const SparseFilterGradient& g, const GradientTerms& terms, Index tap, Index channel,
                      float* filterSums) {
  using namespace Eigen::internal;
  if constexpr (Taps > 1) {
    if (g.tapCount - tap < Taps) return addGradientTerms<Taps - 1>(g, terms, tap, channel, filterSums);
  }
  const Index pitch = g.channels;
  float* stored = filterSums + tap * pitch + channel;
  std::array<const float*, Taps> in{};
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): as a template argument a packet loses its alignment
  Packet sums[Taps];
#pragma GCC unroll 9
  for (int row = 0; row < Taps; ++row) {
    in[row] = g.in + g.taps[tap + row] + channel;
    sums[row] = ploadu<Packet>(stored + row * pitch);
  }
  for (Index term = 0; term < terms.count; ++term) {
    const Packet factor = pset1<Packet>(terms.factors[term]);
#pragma GCC unroll 9
    for (int row = 0; row < Taps; ++row)
      sums[row] = pmadd(factor, ploadu<Packet>(in[row] + terms.positions[term]), sums[row]);
  }
#pragma GCC unroll 9
  for (int row = 0; row < Taps; ++row) pstoreu(stored + row * pitch, sums[row]);
}

template <Index Piece>
void copyRowsInPieces(const float* from, Index fromStride, float* to, Index toStride, Index rows,
                      Index length) {
  if constexpr (Piece > 1) {
    if (length < Piece) return copyRowsInPieces<Piece / 2>(from, fromStride, to, toStride, rows, length);
  }
  const Index last = length - Piece;
  for (Index row = 0; row < rows; ++row, from += fromStride, to += toStride) {
    for (Index at = 0; at < last; at += Piece) std::memcpy(to + at, from + at, Piece * sizeof(float));
    std::memcpy(to + last, from + last, Piece * sizeof(float));
  }
}

using Four = float __attribute__((vector_size(16)));
using Eight = float __attribute__((vector_size(32)));

template <class Vector>
Vector load(const float* from) {
  Vector loaded;
  std::memcpy(&loaded, from, sizeof loaded);
  return loaded;
}

template <class Vector>
Vector partnersOf(Vector lanes) {
  return __builtin_shufflevector(lanes, lanes, 1, 0, 3, 2, 5, 4, 7, 6);
}

/// In both lanes of each pair. A NaN never wins.
Eight largestOf(Eight upper, Eight lower) {
  Eight largest = Eight{} + std::numeric_limits<float>::lowest();
  largest = upper > largest ? upper : largest;
  largest = lower > largest ? lower : largest;
  const Eight partners = partnersOf(largest);
  return partners > largest ? partners : largest;
}

/// Calls `visit(source, target)` for four windows at a time, with the offsets of the first one.
template <class Visit>
void forEachFourWindows(const PairedPlanes p, const Visit& visit) {
  const Index rows = p.height / 2;
  const Index columns = p.width / 2;
  for (Index plane = 0; plane < p.count; ++plane) {
    for (Index row = 0; row < rows; ++row) {
      for (Index next = 0; next < columns; next += 4) {
        const Index column = std::min(next, columns - 4);
        visit((plane * p.height + 2 * row) * p.width + 2 * column, (plane * rows + row) * columns + column);
      }
    }
  }
}

}  // namespace

void gwFilter(const Filtering* filtering) {
  for (Index channel = 0; channel < filtering->channels; channel += kFilterRows) {
    for (Index at = 0; at < filtering->length; at += 3 * kLanes) filterTile<3>(*filtering, channel, at);
  }
}

void gwAddFilterGradient(const FilterGradient* gradient) {
  for (Index channel = 0; channel < gradient->channels; channel += kGradientPackets * kLanes)
    addGradientColumns<kGradientPackets>(*gradient, channel);
}

void gwAddSparseFilterGradient(const SparseFilterGradient* gradient) {
  constexpr int kTaps = 9;
  const SparseFilterGradient g = *gradient;
  GradientTerms terms;
  for (Index filter = 0; filter < g.filters; ++filter) {
    for (Index first = 0; first < g.positionCount; first += GradientTerms::kMost) {
      terms.count = keepNonZeros(g.gradients + filter * g.positionCount + first, g.positions + first,
                                 std::min(GradientTerms::kMost, g.positionCount - first),
                                 terms.factors.data(), terms.positions.data());
      for (Index tap = 0; tap < g.tapCount && terms.count > 0; tap += kTaps) {
        for (Index channel = 0; channel < g.channels; channel += kLanes)
          addGradientTerms<kTaps>(g, terms, tap, channel, g.sums + filter * g.tapCount * g.channels);
      }
    }
  }
}

void gwCopyRows(const float* from, Index fromStride, float* to, Index toStride, Index rows, Index length) {
  if (length > 0) copyRowsInPieces<kLanes>(from, fromStride, to, toStride, rows, length);
}

void gwPoolPairs(const PairedPlanes* planes, float* y) {
  forEachFourWindows(*planes, [y, x = planes->x, width = planes->width](Index source, Index target) {
    __builtin_prefetch(x + source + kAhead);
    __builtin_prefetch(x + source + width + kAhead);
    const Eight largest = largestOf(load<Eight>(x + source), load<Eight>(x + source + width));
    const Four pooled = __builtin_shufflevector(largest, largest, 0, 2, 4, 6);
    std::memcpy(y + target, &pooled, sizeof pooled);
  });
}

void gwUnpoolPairs(const PairedPlanes* planes, const float* dy, float* dx) {
  forEachFourWindows(*planes, [dy, dx, x = planes->x, width = planes->width](Index source, Index target) {
    for (const Index at : {source + kAhead, source + width + kAhead}) {
      __builtin_prefetch(x + at);
      __builtin_prefetch(dx + at, 1);
    }
    const Four given = load<Four>(dy + target);
    const auto upper = load<Eight>(x + source);
    const auto lower = load<Eight>(x + source + width);
    const Eight largest = largestOf(upper, lower);
    // Candidates are numbered in reading order, and the lowest number of each window wins.
    const Eight upperOrder{0, 1, 0, 1, 0, 1, 0, 1};
    const Eight lowerOrder = upperOrder + 2;
    Eight first = upper == largest ? upperOrder : (lower == largest ? lowerOrder : Eight{} + 4);
    first = partnersOf(first) < first ? partnersOf(first) : first;
    const Eight spread = __builtin_shufflevector(given, given, 0, 0, 1, 1, 2, 2, 3, 3);
    const Eight toUpper = first == upperOrder ? spread : Eight{};
    const Eight toLower = first == lowerOrder ? spread : Eight{};
    std::memcpy(dx + source, &toUpper, sizeof toUpper);
    std::memcpy(dx + source + width, &toLower, sizeof toLower);
  });
}

}  // namespace gw::kernels
