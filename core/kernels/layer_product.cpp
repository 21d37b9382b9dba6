#include <algorithm>
#include <array>

#include "core/kernels/lanes.h"

// As a template argument a packet loses its alignment, so they are held in plain arrays.
// NOLINTBEGIN(modernize-avoid-c-arrays)
namespace gw::kernels {
namespace {

constexpr int kLayerRows = 6;
constexpr int kLayerPackets = kLanes == 16 ? 4 : 2;
constexpr Index kLayerWidth = kLayerPackets * kLanes;
constexpr Index kLayerDepth = DepthRun::kLongest;

using IntegerPacket = std::int32_t __attribute__((vector_size(sizeof(Packet))));

struct OnFloats {
  using Sum = Packet;
  static Sum addProduct(Sum sum, Packet a, Packet b) { return Eigen::internal::pmadd(a, b, sum); }
};

/// Products of 16 bits are summed in pairs straight into 32, so nothing saturates.
struct OnIntegers {
  using Sum = IntegerPacket;
  static Sum addProduct(Sum sum, Packet a, Packet b) {
#if defined(__AVX512BW__)
    return sum + reinterpret_cast<Sum>(_mm512_madd_epi16(_mm512_castps_si512(a), _mm512_castps_si512(b)));
#elif defined(__AVX2__)
    return sum + reinterpret_cast<Sum>(_mm256_madd_epi16(_mm256_castps_si256(a), _mm256_castps_si256(b)));
#elif defined(__SSE2__)
    return sum + reinterpret_cast<Sum>(_mm_madd_epi16(_mm_castps_si128(a), _mm_castps_si128(b)));
#else
    const auto x = reinterpret_cast<Sum>(a);
    const auto y = reinterpret_cast<Sum>(b);
    return sum + (x << 16 >> 16) * (y << 16 >> 16) + (x >> 16) * (y >> 16);
#endif
  }
};

#if defined(__AVX512BW__)
/// The same sums in one instruction, which is not part of the level that this build is for.
struct OnIntegersWithVnni {
  using Sum = IntegerPacket;
  static Sum addProduct(Sum sum, Packet a, Packet b) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
  }
};
#endif

struct LayerTile {
  const LayerProduct& product;
  std::span<const DepthRun> runs;
  /// From its first run on.
  const float* panel;
  Index panelStride;
  Index row;
  Index column;
  bool isFirst;
  bool isLast;
};

/// Calls `change(sum, row, first column)` for each, unrolled so that the sums stay in their registers.
template <int Rows, int Packets, class Change>
[[gnu::always_inline]] inline void overTile(Packet (&sums)[Rows][Packets], const Change& change) {
#pragma GCC unroll 6
  for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 8
    for (int n = 0; n < Packets; ++n) change(sums[row][n], row, n * kLanes);
  }
}

/// What `finished` does, with each question asked once for the tile.
template <int Rows, int Packets>
[[gnu::always_inline]] inline void storeWholeTile(const LayerTile& tile, Packet (&sums)[Rows][Packets]) {
  const Finish finish = tile.product.finish;
  const Index stride = tile.product.cStride;
  const Index start = tile.row * stride + tile.column;
  float* c = static_cast<float*>(tile.product.c) + start;
  const auto add = [&](const float* from, Index step) __attribute__((always_inline)) {
    overTile(sums, [=](Packet& sum, Index row, Index at) { sum += load<Packet>(from + row * step + at); });
  };
  if (!tile.isFirst) add(c, stride);
  if (tile.isLast) {
    if (finish.bias) add(finish.bias + tile.column, 0);
    if (finish.residual) add(finish.residual + start, stride);
    if (finish.isSwish) {
      overTile(sums, [](Packet& sum, Index, Index) __attribute__((always_inline)) { sum = swish(sum); });
    } else if (finish.low > -INFINITY || finish.high < INFINITY) {
      overTile(sums, [=](Packet& sum, Index, Index) { sum = clamped(sum, finish); });
    }
  }
  overTile(sums, [=](Packet& sum, Index row, Index at) { store(c + row * stride + at, sum); });
}

template <int Rows, int Packets>
[[gnu::always_inline]] inline void storeTile(const LayerTile& tile, Packet (&sums)[Rows][Packets]) {
  const LayerProduct& p = tile.product;
  const Index rows = std::min<Index>(Rows, p.rows - tile.row);
  const Index width = std::min(Packets * kLanes, p.endColumn - tile.column);
  if (rows == Rows && width == Packets * kLanes) return storeWholeTile(tile, sums);
  float parts[Rows][Packets * kLanes];
  overTile(sums, [&](Packet& sum, Index row, Index at) { store(parts[row] + at, sum); });
  auto* c = static_cast<float*>(p.c);
  const Finish finish = p.finish;
  for (Index row = 0; row < rows; ++row) {
    overLanes(width, [&]<class T>(T, Index at) {
      const Index place = (tile.row + row) * p.cStride + tile.column + at;
      T sum = load<T>(parts[row] + at);
      if (!tile.isFirst) sum += load<T>(c + place);
      store(c + place, tile.isLast ? finished(sum, finish, tile.column + at, place) : sum);
    });
  }
}

template <int Rows, int Packets>
[[gnu::always_inline]] inline void storeTile(const LayerTile& tile,
                                             const IntegerPacket (&sums)[Rows][Packets]) {
  constexpr Index kWidth = Packets * kLanes;
  const LayerProduct& p = tile.product;
  const Requantizing& how = *p.requantizing;
  const Index width = std::min(kWidth, p.endColumn - tile.column);
  // Whole tiles, in plain loops that the compiler turns into packets. The arrays by column reach to the end
  // of their panel.
  std::uint8_t bytes[Rows * kWidth];
  float values[Rows * kWidth];
#pragma GCC unroll 8
  for (int n = 0; n < Packets; ++n) {
    const Index column = tile.column + n * kLanes;
    IntegerPacket bias;
    std::memcpy(&bias, how.bias + column, sizeof bias);
    const auto scale = load<Packet>(how.scales + column);
    const auto offset = load<Packet>(how.offsets + column);
#pragma GCC unroll 6
    for (int row = 0; row < Rows; ++row)
      store<Packet>(values + row * kWidth + n * kLanes,
                    __builtin_convertvector(sums[row][n] + bias, Packet) * scale + offset);
  }
  const Rounding rounding = how.rounding;
  for (Index at = 0; at < Rows * kWidth; ++at) bytes[at] = rounded(values[at], rounding);
  std::uint8_t* c = static_cast<std::uint8_t*>(p.c) + tile.row * p.cStride + tile.column;
  for (Index row = 0; row < std::min<Index>(Rows, p.rows - tile.row); ++row, c += p.cStride)
    width == kWidth ? std::memcpy(c, bytes + row * kWidth, kWidth)
                    : std::memcpy(c, bytes + row * kWidth, width);
}

/// With more packets than a panel has, it spans several.
template <class Numbers, int Rows, int Packets>
[[gnu::noinline]] void multiplyTile(const LayerTile& tile) {
  const LayerProduct& p = tile.product;
  if constexpr (Packets > 1 && Packets <= kLayerPackets) {
    if (p.endColumn - tile.column <= (Packets - 1) * kLanes)
      return multiplyTile<Numbers, Rows, Packets - 1>(tile);
  }
  const float* starts[Rows];
  for (int row = 0; row < Rows; ++row) {
    // Missing rows repeat the last one, and are not stored.
    const Index index = std::min(tile.row + row, p.rows - 1);
    starts[row] = static_cast<const float*>(p.a) + (p.rowStarts ? p.rowStarts[index] : index * p.rowStride);
    if constexpr (std::is_same_v<Numbers, OnFloats>) {
      // The processor follows narrow rows by itself.
      const Index fetched = p.cStride > 4 * kLayerWidth ? Packets * kLanes : 1;
      for (Index at = 0; at < fetched; at += 16)
        __builtin_prefetch(static_cast<float*>(p.c) + index * p.cStride + tile.column + at, 1);
    }
  }
  typename Numbers::Sum sums[Rows][Packets] = {};
  const float* b = tile.panel;
  const Index panelStride = tile.panelStride;
  for (const DepthRun run : tile.runs) {
#pragma GCC unroll 2
    for (Index k = run.offset; k < run.offset + run.length; ++k, b += kLayerWidth) {
      Packet weights[Packets];
#pragma GCC unroll 8
      for (int n = 0; n < Packets; ++n)
        weights[n] = load<Packet>(b + n / kLayerPackets * panelStride + n % kLayerPackets * kLanes);
#pragma GCC unroll 6
      for (int row = 0; row < Rows; ++row) {
        float element = 0;
        std::memcpy(&element, starts[row] + k, sizeof element);
        const auto factor = spread<Packet>(element);
#pragma GCC unroll 8
        for (int n = 0; n < Packets; ++n)
          sums[row][n] = Numbers::addProduct(sums[row][n], factor, weights[n]);
      }
    }
  }
  storeTile(tile, sums);
}

Index depthOf(std::span<const DepthRun> runs) {
  Index depth = 0;
  for (const DepthRun& run : runs) depth += run.length;
  return depth;
}

/// A single row keeps too few sums going for one panel at a time.
template <class Numbers>
void multiplyRow(const LayerProduct& p) {
  constexpr int kPackets = 8;
  const Index depth = depthOf(p.runs);
  for (Index column = p.firstColumn; column < p.endColumn;) {
    const LayerTile tile{
        p,    p.runs, static_cast<const float*>(p.packed) + column * depth, depth * kLayerWidth, 0, column,
        true, true};
    const bool isWide = column + kPackets * kLanes <= p.endColumn;
    isWide ? multiplyTile<Numbers, 1, kPackets>(tile) : multiplyTile<Numbers, 1, kLayerPackets>(tile);
    column += isWide ? kPackets * kLanes : kLayerWidth;
  }
}

/// One panel's part against some rows. Meanwhile the next panel's is fetched.
template <class Numbers>
void multiplyPanel(LayerTile tile, Index endRow, Index depth) {
  constexpr Index kLine = 16;
  const float* next = tile.panel + tile.panelStride;
  const Index share = tile.column + kLayerWidth < tile.product.endColumn
                          ? depth * kLayerWidth * kLayerRows / (endRow - tile.row + kLayerRows)
                          : 0;
  for (; tile.row < endRow; tile.row += kLayerRows, next += share) {
    for (Index at = 0; at < share; at += kLine) __builtin_prefetch(next + at, 0, 2);
    const Index left = endRow - tile.row;
    if (left > 4) {
      multiplyTile<Numbers, kLayerRows, kLayerPackets>(tile);
    } else {
      left > 2 ? multiplyTile<Numbers, 4, kLayerPackets>(tile)
               : multiplyTile<Numbers, 2, kLayerPackets>(tile);
    }
  }
}

template <class Numbers>
void multiplyLayer(const LayerProduct& p) {
  if (p.rows == 1) return multiplyRow<Numbers>(p);
  const Index depth = depthOf(p.runs);
  // Integer sums have nowhere to wait between two parts.
  const Index mostDepth = p.requantizing ? depth : kLayerDepth;
  // So many rows of a stay in the second-level cache, and for a shallow product in the first.
  const Index mostRows = depth <= 64 ? 48 : 192;
  const Index blocks = (p.rows + mostRows - 1) / mostRows;
  const Index blockRows = ((p.rows + blocks - 1) / blocks + kLayerRows - 1) / kLayerRows * kLayerRows;
  for (Index row = 0; row < p.rows; row += blockRows) {
    std::span<const DepthRun> rest = p.runs;
    for (Index done = 0; !rest.empty();) {
      std::size_t count = 1;
      Index part = rest.front().length;
      for (; count < rest.size() && part + rest[count].length <= mostDepth; ++count)
        part += rest[count].length;
      for (Index column = p.firstColumn; column < p.endColumn; column += kLayerWidth) {
        const float* panel = static_cast<const float*>(p.packed) + column * depth + done * kLayerWidth;
        multiplyPanel<Numbers>(
            {p, rest.first(count), panel, depth * kLayerWidth, row, column, done == 0, count == rest.size()},
            std::min(row + blockRows, p.rows), part);
      }
      rest = rest.subspan(count);
      done += part;
    }
  }
}

}  // namespace

Index gwPanelWidth() {
  return kLayerWidth;
}

void gwPackColumns(const Operand<float>* b, Index taps, Index channels, Index columns, float* packed) {
  constexpr Index kRowsAtOnce = 32;
  const Index depth = taps * channels;
  if (const Index whole = columns / kLayerWidth * kLayerWidth; whole < columns)
    std::fill_n(packed + whole * depth, depth * kLayerWidth, 0.0F);
  for (Index column = 0; column < columns && b->isTransposed; column += kLayerWidth) {
    const Index width = std::min(kLayerWidth, columns - column);
    float* panel = packed + column * depth;
    if (taps == 1) gwTranspose(b->data + column * b->stride, b->stride, width, depth, panel, kLayerWidth);
    std::array<float, 4 * kRowsAtOnce * kLayerWidth> rows{};
    for (Index first = 0; first < depth && taps > 1; first += 4 * kRowsAtOnce) {
      const Index count = std::min(4 * kRowsAtOnce, depth - first);
      gwTranspose(b->data + column * b->stride + first, b->stride, width, count, rows.data(), kLayerWidth);
      for (Index row = 0, channel = first / taps, tap = first % taps; row < count; ++row) {
        std::memcpy(panel + (tap * channels + channel) * kLayerWidth, &rows[row * kLayerWidth],
                    kLayerWidth * sizeof(float));
        if (++tap < taps) continue;
        tap = 0;
        ++channel;
      }
    }
  }
  for (Index first = 0; first < depth && !b->isTransposed; first += kRowsAtOnce) {
    for (Index column = 0; column < columns; column += kLayerWidth) {
      for (Index row = first; row < std::min(first + kRowsAtOnce, depth); ++row) {
        const float* from = b->data + row * b->stride + column;
        float* to =
            packed + column * depth + (taps == 1 ? row : row % taps * channels + row / taps) * kLayerWidth;
        overLanes(std::min(kLayerWidth, columns - column),
                  [=]<class T>(T, Index at) { store(to + at, load<T>(from + at)); });
      }
    }
  }
}

void gwMultiplyLayer(const LayerProduct* product) {
#if defined(__AVX512BW__)
  if (product->requantizing && __builtin_cpu_supports("avx512vnni"))
    return multiplyLayer<OnIntegersWithVnni>(*product);
#endif
  product->requantizing ? multiplyLayer<OnIntegers>(*product) : multiplyLayer<OnFloats>(*product);
}

}  // namespace gw::kernels
// NOLINTEND(modernize-avoid-c-arrays)
