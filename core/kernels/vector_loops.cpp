#include <array>
#include <cmath>
#include <functional>
#include <numbers>

#include <Eigen/Core>
#include <unsupported/Eigen/SpecialFunctions>

#include "core/kernels/lanes.h"

namespace gw::kernels {
namespace {

using Input = Eigen::Map<const Eigen::ArrayXf>;
using Output = Eigen::Map<Eigen::ArrayXf>;

/// The last elements go through a packet too, so that each has the same result wherever it lies, and
/// reordering a tensor cannot change its values. `factors` may be null.
template <class Function>
void mapPackets(const float* x, const float* factors, float* y, Index count, const Function& function) {
  constexpr Index kAhead = 512;
  Index at = 0;
  for (; at + kLanes <= count; at += kLanes) {
    __builtin_prefetch(x + at + kAhead);
    __builtin_prefetch(y + at + kAhead, 1);
    const Packet result = function(load<Packet>(x + at));
    store<Packet>(y + at, factors ? result * load<Packet>(factors + at) : result);
  }
  if (at == count) return;
  std::array<float, kLanes> rest{};
  std::copy(x + at, x + count, rest.begin());
  store<Packet>(rest.data(), function(load<Packet>(rest.data())));
  for (Index lane = 0; at < count; ++at, ++lane) y[at] = factors ? rest[lane] * factors[at] : rest[lane];
}

template <class Function>
void mapPairs(const float* a, std::int64_t aStep, const float* b, std::int64_t bStep, float* y,
              std::int64_t count, Function function) {
  if (aStep == 0 && bStep == 0) {
    Output(y, count).setConstant(function(*a, *b));
  } else if (aStep == 0) {
    Output(y, count) = function(*a, Input(b, count));
  } else if (bStep == 0) {
    Output(y, count) = function(Input(a, count), *b);
  } else {
    Output(y, count) = function(Input(a, count), Input(b, count));
  }
}

/// Eigen's stops a little above zero, which would let masked scores leak into a softmax.
[[gnu::always_inline]] inline Packet exponential(Packet x) {
  return x < -103.0F ? spread<Packet>(0) : Eigen::internal::pexp(x);
}

/// The standard normal distribution's share below x.
[[gnu::always_inline]] inline Packet normalShare(Packet x) {
  return 0.5F + 0.5F * Eigen::internal::perf<Packet>(x * (std::numbers::sqrt2_v<float> / 2));
}

}  // namespace

const char* gwInstructionSet() {
#if defined(__AVX512F__)
  return "AVX-512";
#elif defined(__AVX2__)
  return "AVX2";
#else
  return "baseline";
#endif
}

void gwMapUnary(Unary function, const float* x, float* y, std::int64_t count) {
  switch (function) {
    case Unary::Relu:
      std::transform(x, x + count, y, [](float value) { return value < 0 ? 0 : value; });
      return;
    case Unary::Sqrt:  // Eigen's is an approximation.
      std::transform(x, x + count, y, [](float value) { return std::sqrt(value); });
      return;
    case Unary::Exp:
      return mapPackets(x, nullptr, y, count, [](Packet in) { return exponential(in); });
    case Unary::Sigmoid:
      return mapPackets(x, nullptr, y, count,
                        [](Packet in) { return 1 / (1 + Eigen::internal::pexp<Packet>(-in)); });
    case Unary::Tanh:
      return mapPackets(x, nullptr, y, count, [](Packet in) { return Eigen::internal::ptanh(in); });
    case Unary::Erf:
      return mapPackets(x, nullptr, y, count, [](Packet in) { return Eigen::internal::perf(in); });
    case Unary::Gelu:
      return mapPackets(x, nullptr, y, count, [](Packet in) { return in * normalShare(in); });
  }
}

void gwMultiplyByErfSlope(const float* dy, const float* x, float* dx, std::int64_t count) {
  mapPackets(x, dy, dx, count,
             [](Packet in) { return 2 * std::numbers::inv_sqrtpi_v<float> * exponential(-in * in); });
}

void gwMultiplyByGeluSlope(const float* dy, const float* x, float* dx, std::int64_t count) {
  constexpr float kDensity = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  mapPackets(x, dy, dx, count,
             [](Packet in) { return normalShare(in) + kDensity * in * exponential(-0.5F * in * in); });
}

void gwMapBinary(Binary function, const float* a, std::int64_t aStep, const float* b, std::int64_t bStep,
                 float* y, std::int64_t count) {
  switch (function) {
    case Binary::Add:
      return mapPairs(a, aStep, b, bStep, y, count, std::plus<>());
    case Binary::Subtract:
      return mapPairs(a, aStep, b, bStep, y, count, std::minus<>());
    case Binary::Multiply:
      return mapPairs(a, aStep, b, bStep, y, count, std::multiplies<>());
    case Binary::Divide:
      return mapPairs(a, aStep, b, bStep, y, count, std::divides<>());
  }
}

void gwScaleAndShift(const float* x, float scale, float shift, float* y, std::int64_t count) {
  Output(y, count) = Input(x, count) * scale + shift;
}

void gwCombine(const float* a, float aFactor, const float* b, float bFactor, float shift, float* y,
               std::int64_t count) {
  for (std::int64_t index = 0; index < count; ++index)
    y[index] = a[index] * aFactor + b[index] * bFactor + shift;
}

void gwPassWhereBetween(const float* x, const float* gate, float low, float high, float* y,
                        std::int64_t count) {
  std::transform(x, x + count, gate, y,
                 [=](float value, float at) { return at > low && at < high ? value : 0; });
}

float gwDot(const float* a, const float* b, std::int64_t count) {
  return (Input(a, count) * Input(b, count)).sum();
}

float gwSum(const float* x, std::int64_t count) {
  // Pairwise, so that the error grows with the logarithm of the length.
  if (count > 2048) return gwSum(x, count / 2) + gwSum(x + count / 2, count - count / 2);
  // Of an expression: on the array itself Eigen starts at an aligned address, so the rounding would depend on
  // where it lies.
  return (Input(x, count) + 0.0F).sum();
}

void gwSoftmax(const float* x, float* y, std::int64_t count) {
  mapPackets(x, nullptr, y, count,
             [most = Input(x, count).maxCoeff()](Packet in) { return exponential(in - most); });
  Output(y, count) *= 1 / gwSum(y, count);
}

Moments gwMoments(const float* x, std::int64_t count, bool centers, double epsilon) {
  constexpr std::int64_t kChunk = 2048;
  const float mean = centers ? gwSum(x, count) / static_cast<float>(count) : 0;
  double squares = 0;
  for (std::int64_t at = 0; at < count; at += kChunk)
    squares += (Input(x + at, std::min(kChunk, count - at)) - mean).square().sum();
  return {mean, 1 / std::sqrt(squares / static_cast<double>(count) + epsilon)};
}

void gwLayerNormGradient(const float* dy, const float* x, const float* scale, Moments moments, bool centers,
                         std::int64_t count, float* dx, float* ofScale, float* ofShift) {
  const auto inverse = static_cast<float>(moments.inverseDeviation);
  const auto standardized = (Input(x, count) - static_cast<float>(moments.mean)) * inverse;
  const auto scaled = Input(dy, count) * Input(scale, count);
  for (Index at = 0; at < count; at += 16) {
    for (const float* row : {dy, x, static_cast<const float*>(dx)}) __builtin_prefetch(row + 2 * count + at);
  }
  const float along = (scaled * standardized).mean();
  const float mean = centers ? scaled.mean() : 0;
  overLanes(count, [&]<class T>(T, Index at) {
    const T own = (load<T>(x + at) - static_cast<float>(moments.mean)) * inverse;
    const T gradient = load<T>(dy + at);
    store<T>(ofScale + at, load<T>(ofScale + at) + gradient * own);
    store<T>(ofShift + at, load<T>(ofShift + at) + gradient);
    store<T>(dx + at, (gradient * load<T>(scale + at) - mean - own * along) * inverse);
  });
}

}  // namespace gw::kernels
