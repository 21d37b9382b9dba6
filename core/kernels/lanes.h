#pragma once

#include <cstring>

#include "core/kernels/layer_loops.h"
#include "core/kernels/packets.h"

/// For loops that are written once, and run on a packet of floats or on a single one.
namespace gw::kernels {

template <class T>
[[gnu::always_inline]] inline T load(const float* from) {
  return Eigen::internal::ploadu<T>(from);
}

template <class T>
[[gnu::always_inline]] inline void store(float* to, T value) {
  Eigen::internal::pstoreu(to, value);
}

template <class T>
[[gnu::always_inline]] inline T spread(float value) {
  return Eigen::internal::pset1<T>(value);
}

/// Calls `visit(T(), index)` with packets as far as they reach.
template <class Visit>
[[gnu::always_inline]] inline void overLanes(Index count, const Visit& visit, Index first = 0) {
  for (; first + kLanes <= count; first += kLanes) visit(Packet{}, first);
  for (; first < count; ++first) visit(0.0F, first);
}

/// A NaN stays one.
template <class T>
[[gnu::always_inline]] inline T finished(T sum, const Finish& finish, Index channel, Index place) {
  if (finish.bias) sum += load<T>(finish.bias + channel);
  if (finish.residual) sum += load<T>(finish.residual + place);
  const T low = spread<T>(finish.low);
  const T high = spread<T>(finish.high);
  sum = sum < low ? low : sum;
  return high < sum ? high : sum;
}

/// Ties go to the even number, since adding 1.5 × 2²³ leaves no room for a fraction.
[[gnu::always_inline]] inline std::uint8_t rounded(float value, Rounding rounding) {
  constexpr float kShifter = 12'582'912;
  value = value < rounding.low ? rounding.low : value;
  value = rounding.high < value ? rounding.high : value;
  return static_cast<std::uint8_t>(static_cast<std::int32_t>(value + kShifter) + rounding.zero);
}

}  // namespace gw::kernels
