#include <array>
#include <vector>

#include "core/kernels/non_zeros.h"
#include "core/kernels/panel.h"

namespace gw::kernels {
namespace {

constexpr Index kChunkDepth = 64;
constexpr Index kChunkRows = 256;
constexpr int kMostPackets = kLanes == 16 ? 7 : 12;
constexpr Index kPitch = kMostPackets * kLanes;

constexpr auto kPackedRows = [] {
  std::array<std::int32_t, kChunkDepth> starts{};
  for (Index row = 0; row < kChunkDepth; ++row) starts[row] = static_cast<std::int32_t>(row * kPitch);
  return starts;
}();

/// The elements of a block of `a` that are not zero, row by row.
struct Terms {
  std::array<float, kChunkRows * kChunkDepth + 16> factors;
  /// Of the rows of a packed panel that they multiply.
  std::array<std::int32_t, kChunkRows * kChunkDepth + 16> offsets;
  std::array<Index, kChunkRows + 1> starts;
  std::array<float, kChunkRows * kChunkDepth> upright;

  void gather(Operand<float> a, Index rows, Index depth) {
    if (a.isTransposed) {
      gwTranspose(a.data, a.stride, depth, rows, upright.data(), kChunkDepth);
      a = {upright.data(), kChunkDepth};
    }
    starts[0] = 0;
    for (Index row = 0; row < rows; ++row) {
      const Index start = starts[row];
      starts[row + 1] = start + keepNonZeros(a.data + row * a.stride, kPackedRows.data(), depth,
                                             &factors[start], &offsets[start]);
    }
  }
};

/// The b of `block` is a packed panel, and its `a` is in the terms.
template <int Packets>
void addRows(const Product<float> block, const Terms& terms, const Panel& next) {
  using namespace Eigen::internal;
  if constexpr (Packets > 1) {
    if (block.columns < Packets * kLanes) return addRows<Packets - 1>(block, terms, next);
  }
  const Index share = (next.storedRows() + block.rows - 1) / block.rows;
  for (Index row = 0; row < block.rows; ++row) {
    float* c = block.c + row * block.cStride;
    next.prefetch(row * share, share);
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): as a template argument a packet loses its alignment
    Packet sums[Packets];
#pragma GCC unroll 12
    for (int n = 0; n < Packets; ++n) {
      sums[n] = block.overwrites ? pset1<Packet>(0) : ploadu<Packet>(c + n * kLanes);
      __builtin_prefetch(c + 2 * block.cStride + n * kLanes, 1);
    }
    const Index end = terms.starts[row + 1];
    for (Index term = terms.starts[row]; term < end; ++term) {
      const Packet factor = pset1<Packet>(terms.factors[term]);
      const float* b = block.b.data + terms.offsets[term];
      // Keeps the address in one register. With an index, each multiplication takes two slots on Intel's
      // cores.
      asm("" : "+r"(b));
#pragma GCC unroll 12
      for (int n = 0; n < Packets; ++n) sums[n] = pmadd(factor, pload<Packet>(b + n * kLanes), sums[n]);
    }
#pragma GCC unroll 12
    for (int n = 0; n < Packets; ++n) pstoreu(c + n * kLanes, sums[n]);
  }
}

/// The sparse product loads a packet for each multiplication, which halves its rate on Intel's cores.
bool loadsAsFastAsItMultiplies() {
#if defined(__x86_64__)
  return __builtin_cpu_is("amd") != 0;
#else
  return false;
#endif
}

/// Judged by its first stored rows.
bool isSparse(const Product<float>& p) {
  const Index rows = std::min<Index>(p.a.isTransposed ? p.depth : p.rows, 8);
  const Index length = std::min<Index>(p.a.isTransposed ? p.rows : p.depth, 1024);
  int zeros = 0;
  for (Index row = 0; row < rows; ++row) {
    for (Index at = 0; at < length; ++at) zeros += p.a.data[row * p.a.stride + at] == 0 ? 1 : 0;
  }
  // The dense product is slower where it has to read `a` across its rows.
  const int percent = loadsAsFastAsItMultiplies() ? 20 : (p.a.isTransposed ? 40 : 60);
  return zeros > rows * length * percent / 100;
}

}  // namespace

Index addSparseColumns(const Product<float>& p) {
  if (p.columns < 128 || !isSparse(p)) return 0;
  const Index packets = p.columns / kLanes;
  const Index panels = (packets + kMostPackets - 1) / kMostPackets;
  const auto columnOf = [&](Index panel) { return packets * panel / panels * kLanes; };
  const auto panelAt = [&](Index k, Index panel) {
    return k < p.depth ? Panel{from(p.b, k, columnOf(panel)), std::min(kChunkDepth, p.depth - k),
                               columnOf(panel + 1) - columnOf(panel)}
                       : Panel{};
  };
  thread_local std::vector<Terms> kept(1);
  Terms& terms = kept.front();
  alignas(64) std::array<float, kChunkDepth * kPitch> packed;
  for (Index row = 0; row < p.rows; row += kChunkRows) {
    const Index rows = std::min(kChunkRows, p.rows - row);
    for (Index k = 0; k < p.depth; k += kChunkDepth) {
      terms.gather(from(p.a, row, k), rows, std::min(kChunkDepth, p.depth - k));
      for (Index index = 0; index < panels; ++index) {
        const Panel panel = panelAt(k, index);
        panel.packInto(packed.data(), kPitch);
        addRows<kMostPackets>({rows,
                               panel.width,
                               panel.depth,
                               {},
                               {packed.data(), kPitch},
                               p.c + row * p.cStride + columnOf(index),
                               p.cStride,
                               p.overwrites && k == 0},
                              terms,
                              index + 1 < panels ? panelAt(k, index + 1) : panelAt(k + kChunkDepth, 0));
      }
    }
  }
  return packets * kLanes;
}

}  // namespace gw::kernels
