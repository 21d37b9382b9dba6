#include <algorithm>
#include <array>
#include <cstring>

#include <Eigen/Core>

#include "core/kernels/panel.h"

// Eigen 3.4's own product keeps twelve sums in registers and copies both operands. This one is written on
// Eigen's packets: it fills AVX-512's larger register file, and copies only b.
namespace gw::kernels {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr int kTileRows = 6;
constexpr int kTilePackets = kLanes == 16 ? 4 : 2;
constexpr Index kPanelWidth = kTilePackets * kLanes;
// A panel of b this deep stays in the first-level cache, and that many rows of a in the second.
constexpr Index kPanelDepth = kLanes == 16 ? 160 : 192;
constexpr Index kBlockRows = 384;

template <class Use>
void withMatrix(const Operand<float>& operand, Index rows, Index columns, const Use& use) {
  using View = Eigen::Map<const Matrix, Eigen::Unaligned, Eigen::OuterStride<>>;
  const Eigen::OuterStride<> stride(operand.stride);
  if (operand.isTransposed) return use(View(operand.data, columns, rows, stride).transpose());
  use(View(operand.data, rows, columns, stride));
}

/// One row of a times b, where copying b would cost more than the arithmetic.
void addRowProduct(const Product<float>& p, Index row) {
  const Eigen::RowVectorXf a = Eigen::Map<const Eigen::RowVectorXf, Eigen::Unaligned, Eigen::InnerStride<>>(
      p.a.data + row * (p.a.isTransposed ? 1 : p.a.stride), p.depth,
      Eigen::InnerStride<>(p.a.isTransposed ? p.a.stride : 1));
  Eigen::Map<Eigen::RowVectorXf> c(p.c + row * p.cStride, p.columns);
  if (p.overwrites) c.setZero();
  withMatrix(p.b, p.depth, p.columns, [&](const auto& b) { c.noalias() += a * b; });
}

/// `tile` has at most kTileRows rows and Packets packets of columns; its b is a packed panel.
template <int Packets>
[[gnu::noinline]] void addTile(const Product<float>& tile) {
  using namespace Eigen::internal;
  if constexpr (Packets > 1) {
    if (tile.columns <= (Packets - 1) * kLanes) return addTile<Packets - 1>(tile);
  }
  const Index aStep = tile.a.isTransposed ? tile.a.stride : 1;
  std::array<const float*, kTileRows> a{};
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): as a template argument a packet loses its alignment
  Packet sums[kTileRows][Packets];
  for (int row = 0; row < kTileRows; ++row) {
    // Missing rows repeat the last one, and are not stored.
    a[row] = tile.a.data + std::min<Index>(row, tile.rows - 1) * (tile.a.isTransposed ? 1 : tile.a.stride);
    for (Packet& sum : sums[row]) sum = pset1<Packet>(0);
    for (Index at = 0; at < Packets * kLanes; at += 16)
      __builtin_prefetch(tile.c + std::min<Index>(row, tile.rows - 1) * tile.cStride + at);
  }
#pragma GCC unroll 2
  for (Index k = 0; k < tile.depth; ++k) {
#pragma GCC unroll 8
    for (int row = 0; row < kTileRows; ++row) {
      const Packet factor = pset1<Packet>(a[row][k * aStep]);
#pragma GCC unroll 8
      for (int n = 0; n < Packets; ++n)
        sums[row][n] = pmadd(factor, pload<Packet>(tile.b.data + k * kPanelWidth + n * kLanes), sums[row][n]);
    }
  }
#pragma GCC unroll 8
  for (int row = 0; row < kTileRows; ++row) {
    if (row >= tile.rows) break;
#pragma GCC unroll 8
    for (int n = 0; n < Packets; ++n) {
      float* c = tile.c + row * tile.cStride + n * kLanes;
      if (const Index left = tile.columns - n * kLanes; left >= kLanes) {
        pstoreu(c, tile.overwrites ? sums[row][n] : padd(ploadu<Packet>(c), sums[row][n]));
      } else {
        std::array<float, kLanes> part{};
        pstoreu(part.data(), sums[row][n]);
        for (Index lane = 0; lane < left; ++lane) c[lane] = part[lane] + (tile.overwrites ? 0 : c[lane]);
      }
    }
  }
}

/// In squares of one packet a side. The last overlaps the one before it.
template <int Side, class Block>
void transposeSquares(const float* from, Index fromStride, Index rows, Index columns, float* to,
                      Index toStride) {
  using namespace Eigen::internal;
  for (Index nextRow = 0; nextRow < rows; nextRow += Side) {
    for (Index nextColumn = 0; nextColumn < columns; nextColumn += Side) {
      const Index row = std::min(nextRow, rows - Side);
      const Index column = std::min(nextColumn, columns - Side);
      Block block;
      for (Index n = 0; n < Side; ++n)
        std::memcpy(&block.packet[n], from + (row + n) * fromStride + column, Side * sizeof(float));
      ptranspose(block);
      for (Index n = 0; n < Side; ++n) pstoreu(to + (column + n) * toStride + row, block.packet[n]);
    }
  }
}

}  // namespace

void gwTranspose(const float* from, Index fromStride, Index rows, Index columns, float* to, Index toStride) {
  const Index side = std::min(rows, columns);
  if (side >= kLanes) return transposeSquares<kLanes, Square>(from, fromStride, rows, columns, to, toStride);
  if (side >= 4) return transposeSquares<4, SmallSquare>(from, fromStride, rows, columns, to, toStride);
  for (Index row = 0; row < rows; ++row) {
    for (Index column = 0; column < columns; ++column)
      to[column * toStride + row] = from[row * fromStride + column];
  }
}

void gwAddProduct(const Product<float>* product) {
  Product<float> p = *product;
  if (p.rows <= 2 || p.depth == 0) {
    for (Index row = 0; row < p.rows; ++row) addRowProduct(p, row);
    return;
  }
  const Index done = p.skipsZeros ? addSparseColumns(p) : 0;
  p.columns -= done;
  p.b = from(p.b, 0, done);
  p.c += done;
  // Equal depths, since a shallow last panel would spend its time on c.
  const Index panels = (p.depth + kPanelDepth - 1) / kPanelDepth;
  const Index step = ((p.depth + panels - 1) / panels + kLanes - 1) / kLanes * kLanes;
  const auto panelAt = [&](Index k, Index column) {
    return column < p.columns ? Panel{from(p.b, k, column), std::min(step, p.depth - k),
                                      std::min(kPanelWidth, p.columns - column)}
                              : Panel{};
  };
  alignas(64) std::array<float, kPanelDepth * kPanelWidth> packed;
  for (Index first = 0; first < p.rows; first += kBlockRows) {
    const Index end = std::min(first + kBlockRows, p.rows);
    const Index tiles = (end - first + kTileRows - 1) / kTileRows;
    for (Index column = 0; column < p.columns; column += kPanelWidth) {
      for (Index k = 0; k < p.depth; k += step) {
        const Panel panel = panelAt(k, column);
        const Panel next = k + step < p.depth ? panelAt(k + step, column) : panelAt(0, column + kPanelWidth);
        const Index share = next.storedRows() / tiles + 1;
        if (panel.width % kLanes != 0) std::fill_n(packed.begin(), panel.depth * kPanelWidth, 0.0F);
        panel.packInto(packed.data(), kPanelWidth);
        for (Index row = first, fetched = 0; row < end; row += kTileRows, fetched += share) {
          next.prefetch(fetched, share);
          addTile<kTilePackets>({std::min<Index>(kTileRows, end - row),
                                 panel.width,
                                 panel.depth,
                                 from(p.a, row, k),
                                 {packed.data(), kPanelWidth},
                                 p.c + row * p.cStride + column,
                                 p.cStride,
                                 p.overwrites && k == 0});
        }
      }
    }
  }
}

}  // namespace gw::kernels
