#pragma once

#include <cstring>
#include <numbers>

#include "core/kernels/layer_loops.h"
#include "core/kernels/packets.h"

/// For loops that are written once, and run on a packet of floats or on a single one.
namespace gw::kernels {

/// Adding 1.5 × 2²³ leaves no room for a fraction, and so rounds, with ties to the even number.
constexpr float kShifter = 12'582'912;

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

/// x ÷ (1 + e⁻ˣ), with e⁻ˣ as 2ⁿ × eʳ, and a series for the small r.
[[gnu::always_inline]] inline Packet swish(Packet x) {
  using Bits = std::uint32_t __attribute__((vector_size(sizeof(Packet))));
  const Packet power = x > 87 ? spread<Packet>(-87) : -x;
  const Packet shifted = power * std::numbers::log2e_v<float> + kShifter;
  const Packet r = power - (shifted - kShifter) * std::numbers::ln2_v<float>;
  const Packet square = r * r;
  const Packet series =
      1 + r +
      square * (0.5F + r * (1.0F / 6) + square * (1.0F / 24 + r * (1.0F / 120) + square * (1.0F / 720)));
  const auto exponential =
      reinterpret_cast<Packet>(reinterpret_cast<Bits>(series) + (reinterpret_cast<Bits>(shifted) << 23));
  return x / (power > 88 ? spread<Packet>(INFINITY) : 1 + exponential);
}

[[gnu::noinline]] inline float swish(float x) {
  return swish(spread<Packet>(x))[0];
}

/// A NaN stays one.
template <class T>
[[gnu::always_inline]] inline T clamped(T sum, const Finish& finish) {
  return Eigen::internal::pmin(Eigen::internal::pmax(sum, spread<T>(finish.low)), spread<T>(finish.high));
}

template <class T>
[[gnu::always_inline]] inline T finished(T sum, const Finish& finish, Index channel, Index place) {
  if (finish.bias) sum += load<T>(finish.bias + channel);
  if (finish.residual) sum += load<T>(finish.residual + place);
  if (finish.isSwish) return swish(sum);
  return clamped(sum, finish);
}

[[gnu::always_inline]] inline std::uint8_t rounded(float value, Rounding rounding) {
  value = value < rounding.low ? rounding.low : value;
  value = rounding.high < value ? rounding.high : value;
  return static_cast<std::uint8_t>(static_cast<std::int32_t>(value + kShifter) + rounding.zero);
}

}  // namespace gw::kernels
