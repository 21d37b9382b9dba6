#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "core/kernels/lanes.h"

// NOLINTBEGIN(modernize-avoid-c-arrays): as a template argument a packet loses its alignment
namespace gw::kernels {
namespace {

/// A tap that lies inside the image: where its input and its weights begin.
struct ChannelTap {
  Index input;
  Index weights;
};

/// Calls `visit(place, corner, taps)`, with the output's place from the first row on, and taps whose inputs
/// count from `corner`.
template <class Visit>
[[gnu::always_inline]] inline void forEachWindow(const ChannelWindows& windows, const Visit& visit) {
  const auto [down, across, channels, firstRow, endRow] = windows;
  std::array<ChannelTap, ChannelWindows::kMostTaps> taps;
  std::size_t count = 0;
  Index place = 0;
  for (Index row = firstRow; row < endRow; ++row) {
    bool wasInside = false;
    for (Index column = 0; column < across.output; ++column, place += channels) {
      const bool isInside =
          across.sourceOf(column, 0) >= 0 && across.sourceOf(column, across.kernel - 1) < across.input;
      if (!isInside || !wasInside) {
        count = 0;
        for (Index i = 0; i < down.kernel; ++i) {
          const Index y = down.sourceOf(row, i);
          for (Index j = 0; j < across.kernel && y >= 0 && y < down.input; ++j) {
            if (const Index x = across.sourceOf(column, j); x >= 0 && x < across.input)
              taps[count++] = {(y * across.input + j * across.dilation) * channels,
                               (i * across.kernel + j) * channels};
          }
        }
      }
      wasInside = isInside;
      visit(place, across.sourceOf(column, 0) * channels, std::span<const ChannelTap>(taps.data(), count));
    }
  }
}

/// Calls `visit(T(), first, count)` for `count` neighbouring Ts, as many as keep the processor busy.
template <class Visit>
[[gnu::always_inline]] inline void overChannelBlocks(Index channels, const Visit& visit) {
  Index first = 0;
  for (; first + 4 * kLanes <= channels; first += 4 * kLanes)
    visit(Packet{}, first, std::integral_constant<int, 4>());
  for (; first + 2 * kLanes <= channels; first += 2 * kLanes)
    visit(Packet{}, first, std::integral_constant<int, 2>());
  overLanes(
      channels, [&]<class T>(T one, Index at) { visit(one, at, std::integral_constant<int, 1>()); }, first);
}

template <class T>
[[gnu::always_inline]] inline void addTo(double* sums, T values) {
  std::array<float, std::is_same_v<T, float> ? 1 : kLanes> lanes;
  store(lanes.data(), values);
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) sums[lane] += lanes[lane];
}

/// Calls `visit(valueOf)`, where `valueOf(T(), place, channel)` loads from `a` through its gate.
template <class Visit>
[[gnu::always_inline]] inline void withGatedValues(ByChannel a, ByChannel b, const Visit& visit) {
  if (!a.gate) return visit([=]<class T>(T, Index place, Index) { return load<T>(a.values + place); });
  visit([=, gate = *a.gate]<class T>(T, Index place, Index channel) {
    const T before =
        load<T>(b.values + place) * load<T>(gate.factors + channel) + load<T>(gate.shifts + channel);
    const T above = before > gate.low ? load<T>(a.values + place) : spread<T>(0);
    return before < gate.high ? above : spread<T>(0);
  });
}

template <class Byte>
void dequantizeAs(const Byte* __restrict x, std::int32_t zero, float scale, float* __restrict y,
                  Index count) {
  for (Index at = 0; at < count; ++at) y[at] = static_cast<float>(x[at] - zero) * scale;
}

template <class Byte>
void widenAs(const Byte* __restrict x, std::int32_t zero, std::int16_t* __restrict y, Index count) {
  for (Index at = 0; at < count; ++at) y[at] = static_cast<std::int16_t>(x[at] - zero);
}

}  // namespace

void gwFilterChannels(const ChannelWindows* windows, const float* x, const float* weights,
                      const Finish* finish, float* y) {
  const Finish own = *finish;
  const Index channels = windows->channels;
  forEachWindow(*windows, [=](Index place, Index corner, std::span<const ChannelTap> taps) {
    overChannelBlocks(channels, [=]<class T, class Count>(T, Index first, Count) {
      T sums[Count::value] = {};
      for (const ChannelTap tap : taps) {
        for (int n = 0; n < Count::value; ++n)
          sums[n] = Eigen::internal::pmadd(load<T>(x + (corner + tap.input + first + n * kLanes)),
                                           load<T>(weights + tap.weights + first + n * kLanes), sums[n]);
      }
      for (int n = 0; n < Count::value; ++n)
        store(y + place + first + n * kLanes,
              finished(sums[n], own, first + n * kLanes, place + first + n * kLanes));
    });
  });
}

void gwPoolLargest(const ChannelWindows* windows, const float* x, float* y) {
  const Index channels = windows->channels;
  forEachWindow(*windows, [=](Index place, Index corner, std::span<const ChannelTap> taps) {
    overLanes(channels, [=]<class T>(T, Index at) {
      T most = spread<T>(std::numeric_limits<float>::lowest());
      for (const ChannelTap tap : taps) {
        const T value = load<T>(x + (corner + tap.input + at));
        most = most < value ? value : most;
      }
      store(y + place + at, most);
    });
  });
}

void gwSpreadChannels(const ChannelWindows* windows, const float* dy, const float* weights, float* dx) {
  const Index channels = windows->channels;
  forEachWindow(*windows, [=](Index place, Index corner, std::span<const ChannelTap> taps) {
    for (const ChannelTap tap : taps) {
      float* to = dx + (corner + tap.input);
      overLanes(channels, [=]<class T>(T, Index at) {
        store(to + at, Eigen::internal::pmadd(load<T>(dy + place + at), load<T>(weights + tap.weights + at),
                                              load<T>(to + at)));
      });
    }
  });
}

void gwSumChannelFilters(const ChannelWindows* windows, const float* x, const float* dy, float* sums) {
  const Index channels = windows->channels;
  forEachWindow(*windows, [=](Index place, Index corner, std::span<const ChannelTap> taps) {
    overChannelBlocks(channels, [=]<class T, class Count>(T, Index first, Count) {
      T gradients[Count::value];
      for (int n = 0; n < Count::value; ++n) gradients[n] = load<T>(dy + place + first + n * kLanes);
      for (const ChannelTap tap : taps) {
        float* to = sums + tap.weights + first;
        for (int n = 0; n < Count::value; ++n)
          store(to + n * kLanes,
                Eigen::internal::pmadd(gradients[n], load<T>(x + (corner + tap.input + first + n * kLanes)),
                                       load<T>(to + n * kLanes)));
      }
    });
  });
}

void gwUnpoolLargest(const ChannelWindows* windows, const float* x, const float* dy, float* dx) {
  const Index channels = windows->channels;
  forEachWindow(*windows, [=](Index place, Index corner, std::span<const ChannelTap> taps) {
    overLanes(taps.empty() ? 0 : channels, [=]<class T>(T, Index at) {
      T most = load<T>(x + (corner + taps.front().input + at));
      T winner = spread<T>(0);
      for (std::size_t index = 1; index < taps.size(); ++index) {
        const T value = load<T>(x + (corner + taps[index].input + at));
        winner = most < value ? spread<T>(static_cast<float>(index)) : winner;
        most = most < value ? value : most;
      }
      const T gradient = load<T>(dy + place + at);
      for (std::size_t index = 0; index < taps.size(); ++index) {
        float* to = dx + (corner + taps[index].input + at);
        store<T>(to,
                 load<T>(to) + (winner == spread<T>(static_cast<float>(index)) ? gradient : spread<T>(0)));
      }
    });
  });
}

void gwSumByChannel(ByChannel a, ByChannel b, Index rows, Index channels, double* sums, double* products) {
  // Floats sum some rows, and doubles those sums. So few rows stay in the first-level cache.
  const Index rowsAtOnce = std::clamp<Index>(2048 / channels, 8, 64);
  withGatedValues(a, b, [=](const auto& valueOf) {
    for (Index first = 0; first < rows; first += rowsAtOnce) {
      const Index count = std::min(rowsAtOnce, rows - first);
      overLanes(channels, [=]<class T>(T one, Index at) {
        T sum = spread<T>(0);
        T product = spread<T>(0);
        for (Index place = first * channels + at; place < (first + count) * channels; place += channels) {
          __builtin_prefetch(a.values + place + count * channels);
          const T own = valueOf(one, place, at) - load<T>(a.numbers + at);
          sum += own;
          if (!products) continue;
          __builtin_prefetch(b.values + place + count * channels);
          product += own * (load<T>(b.values + place) - load<T>(b.numbers + at));
        }
        addTo(sums + at, sum);
        if (products) addTo(products + at, product);
      });
    }
  });
}

void gwCombineByChannel(ByChannel a, ByChannel b, const Finish* finish, Index rows, Index channels,
                        float* y) {
  const Finish own = *finish;
  withGatedValues(a, b, [=](const auto& valueOf) {
    for (Index start = 0; start < rows * channels; start += channels) {
      overLanes(channels, [=]<class T>(T one, Index at) {
        T sum = valueOf(one, start + at, at) * load<T>(a.numbers + at);
        if (b.values) sum += load<T>(b.values + start + at) * load<T>(b.numbers + at);
        store(y + start + at, finished(sum, own, at, start + at));
      });
    }
  });
}

void gwDequantize(const void* x, bool isSigned, std::int32_t zero, float scale, float* y, Index count) {
  isSigned ? dequantizeAs(static_cast<const std::int8_t*>(x), zero, scale, y, count)
           : dequantizeAs(static_cast<const std::uint8_t*>(x), zero, scale, y, count);
}

void gwWiden(const void* x, bool isSigned, std::int32_t zero, std::int16_t* y, Index count) {
  isSigned ? widenAs(static_cast<const std::int8_t*>(x), zero, y, count)
           : widenAs(static_cast<const std::uint8_t*>(x), zero, y, count);
}

void gwQuantize(const float* x, float scale, Rounding rounding, void* y, Index count) {
  auto* __restrict bytes = static_cast<std::uint8_t*>(y);
  for (Index at = 0; at < count; ++at) {
    // A NaN becomes the byte 0, as in a Cast.
    const float value = x[at] / scale;
    bytes[at] = rounded(std::isnan(value) ? static_cast<float>(-rounding.zero) : value, rounding);
  }
}

void gwRequantize(const float* sums, const Requantizing* how, Index rows, Index channels, void* y) {
  constexpr Index kBlock = 1024;
  const auto [bias, scales, offsets, rounding] = *how;
  auto* __restrict bytes = static_cast<std::uint8_t*>(y);
  // In two passes, since bytes fill a packet only over several rows.
  std::array<float, 2 * kBlock> values;
  Index held = 0;
  const auto flush = [&, rounding = rounding] {
    const Index count = std::exchange(held, 0);
    std::uint8_t* __restrict to = std::exchange(bytes, bytes + count);
    for (Index at = 0; at < count; ++at) to[at] = rounded(values[at], rounding);
  };
  for (Index row = 0; row < rows; ++row, sums += channels) {
    for (Index first = 0; first < channels; first += kBlock) {
      const Index count = std::min(kBlock, channels - first);
      for (Index at = 0; at < count; ++at)
        values[held + at] = (sums[first + at] + static_cast<float>(bias[first + at])) * scales[first + at] +
                            offsets[first + at];
      held += count;
      if (held >= kBlock) flush();
    }
  }
  flush();
}

}  // namespace gw::kernels
// NOLINTEND(modernize-avoid-c-arrays)
