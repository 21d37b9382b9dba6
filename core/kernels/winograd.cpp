// F(2×2, 3×3) of A. Lavin and S. Gray, "Fast Algorithms for Convolutional Neural Networks", 2015. Each
// transform is one along a column, and then the same along a row.
#include <algorithm>
#include <array>

#include "core/kernels/lanes.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): as a template argument a packet loses its alignment
namespace gw::kernels {
namespace {

struct OfInputs {
  static constexpr int kFrom = 4;
  static constexpr int kTo = 4;
  template <class T>
  static void apply(const T (&x)[4], T (&y)[4]) {
    y[0] = x[0] - x[2];
    y[1] = x[1] + x[2];
    y[2] = x[2] - x[1];
    y[3] = x[1] - x[3];
  }
};

struct OfFilters {
  static constexpr int kFrom = 3;
  static constexpr int kTo = 4;
  template <class T>
  static void apply(const T (&x)[3], T (&y)[4]) {
    y[0] = x[0];
    y[1] = (x[0] + x[2] + x[1]) * 0.5F;
    y[2] = (x[0] + x[2] - x[1]) * 0.5F;
    y[3] = x[2];
  }
};

struct ToOutputs {
  static constexpr int kFrom = 4;
  static constexpr int kTo = 2;
  template <class T>
  static void apply(const T (&x)[4], T (&y)[2]) {
    y[0] = x[0] + x[1] + x[2];
    y[1] = x[1] - x[2] - x[3];
  }
};

struct OfGradients {
  static constexpr int kFrom = 2;
  static constexpr int kTo = 4;
  template <class T>
  static void apply(const T (&x)[2], T (&y)[4]) {
    y[0] = x[0];
    y[1] = x[0] + x[1];
    y[2] = x[0] - x[1];
    y[3] = -x[1];
  }
};

struct ToFilters {
  static constexpr int kFrom = 4;
  static constexpr int kTo = 3;
  template <class T>
  static void apply(const T (&x)[4], T (&y)[3]) {
    y[0] = x[0] + (x[1] + x[2]) * 0.5F;
    y[1] = (x[1] - x[2]) * 0.5F;
    y[2] = x[3] + (x[1] + x[2]) * 0.5F;
  }
};

/// `read(index)` and `write(index, value)` count row by row.
template <class Transform, class T, class Read, class Write>
[[gnu::always_inline]] inline void transformSquare(const Read& read, const Write& write) {
  T half[Transform::kTo][Transform::kFrom];
  T to[Transform::kTo];
  for (int column = 0; column < Transform::kFrom; ++column) {
    T from[Transform::kFrom];
    for (int row = 0; row < Transform::kFrom; ++row) from[row] = read(row * Transform::kFrom + column);
    Transform::apply(from, to);
    for (int row = 0; row < Transform::kTo; ++row) half[row][column] = to[row];
  }
  for (int row = 0; row < Transform::kTo; ++row) {
    Transform::apply(half[row], to);
    for (int column = 0; column < Transform::kTo; ++column) write(row * Transform::kTo + column, to[column]);
  }
}

/// Where the pixels of a tile's inputs, or with a side of 2 of its outputs, begin; negative for those outside
/// the image.
template <int Side>
std::array<Index, std::size_t{Side} * Side> pixelsOf(const WinogradTiles& tiles, Index tile) {
  const Index height = Side == 4 ? tiles.down.input : tiles.down.output;
  const Index width = Side == 4 ? tiles.across.input : tiles.across.output;
  const Index columns = (tiles.across.output + 1) / 2;
  const Index rows = (tiles.down.output + 1) / 2;
  const Index top = 2 * (tile / columns % rows) - (Side == 4 ? tiles.down.pad : 0);
  const Index left = 2 * (tile % columns) - (Side == 4 ? tiles.across.pad : 0);
  const Index image = tile / (columns * rows);
  std::array<Index, std::size_t{Side} * Side> places;
  for (int index = 0; index < Side * Side; ++index) {
    const Index y = top + index / Side;
    const Index x = left + index % Side;
    places[index] = y < 0 || y >= height || x < 0 || x >= width
                        ? -1
                        : ((image * height + y) * width + x) * tiles.channels;
  }
  return places;
}

template <class Transform>
void transformTiles(const WinogradTiles& tiles, const float* x, const float* zeros, float* planes) {
  const Index stride = tiles.planeStride;
  for (Index tile = 0; tile < tiles.count; ++tile, planes += tiles.channels) {
    const auto places = pixelsOf<Transform::kFrom>(tiles, tiles.first + tile);
    std::array<const float*, places.size()> pixels;
    std::ranges::transform(places, pixels.begin(),
                           [=](Index place) { return place < 0 ? zeros : x + place; });
    overLanes(tiles.channels, [&]<class T>(T, Index at) {
      transformSquare<Transform, T>([&](int index) { return load<T>(pixels[index] + at); },
                                    [&](int index, T value) { store(planes + index * stride + at, value); });
    });
  }
}

}  // namespace

void gwWinogradFilters(const float* weights, Index channels, Index filters, float* packed,
                       Index planeStride) {
  const Index width = gwPanelWidth();
  for (Index first = 0; first < filters; first += width) {
    for (Index channel = 0; channel < channels; ++channel) {
      const float* from = weights + channel * 9 * filters + first;
      float* to = packed + first * channels + channel * width;
      for (int plane = 0; plane < 16 && first + width > filters; ++plane)
        std::fill_n(to + plane * planeStride, width, 0.0F);
      overLanes(std::min(width, filters - first), [&]<class T>(T, Index at) {
        transformSquare<OfFilters, T>(
            [&](int index) { return load<T>(from + index * filters + at); },
            [&](int index, T value) { store(to + index * planeStride + at, value); });
      });
    }
  }
}

void gwWinogradInputs(const WinogradTiles* tiles, const float* x, const float* zeros, float* planes) {
  transformTiles<OfInputs>(*tiles, x, zeros, planes);
}

void gwWinogradGradients(const WinogradTiles* tiles, const float* dy, const float* zeros, float* planes) {
  transformTiles<OfGradients>(*tiles, dy, zeros, planes);
}

void gwWinogradOutputs(const WinogradTiles* tiles, const float* planes, const Finish* finish, float* y) {
  const Finish own = *finish;
  const Index stride = tiles->planeStride;
  for (Index tile = 0; tile < tiles->count; ++tile, planes += tiles->channels) {
    const auto places = pixelsOf<2>(*tiles, tiles->first + tile);
    overLanes(tiles->channels, [&]<class T>(T, Index at) {
      transformSquare<ToOutputs, T>([&](int index) { return load<T>(planes + index * stride + at); },
                                    [&](int index, T value) {
                                      if (places[index] >= 0)
                                        store(y + places[index] + at,
                                              finished(value, own, at, places[index] + at));
                                    });
    });
  }
}

void gwWinogradFilterGradients(const float* planes, Index planeStride, Index filters, Index channels,
                               float* sums) {
  for (Index filter = 0; filter < filters; ++filter, planes += channels, sums += 9 * channels) {
    overLanes(channels, [&]<class T>(T, Index at) {
      transformSquare<ToFilters, T>([&](int index) { return load<T>(planes + index * planeStride + at); },
                                    [&](int index, T value) { store(sums + index * channels + at, value); });
    });
  }
}

}  // namespace gw::kernels
// NOLINTEND(modernize-avoid-c-arrays)
