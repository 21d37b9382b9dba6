#include <cmath>
#include <functional>
#include <numbers>

#include <Eigen/Core>
#include <unsupported/Eigen/SpecialFunctions>

#include "core/kernels/kernels.h"

namespace gw::kernels {
namespace {

using Input = Eigen::Map<const Eigen::ArrayXf>;
using Output = Eigen::Map<Eigen::ArrayXf>;

/// Eigen finishes an array's unaligned ends with the C library, which rounds differently. Whole aligned
/// blocks give every element the same result wherever it lies, so reordering a tensor cannot change its
/// values.
template <class Function>
void mapBlocks(const float* x, float* y, std::int64_t count, const Function& function) {
  constexpr std::int64_t kBlock = 64;
  using Block = Eigen::Array<float, kBlock, 1>;
  Block in = Block::Zero();
  Block out;
  for (std::int64_t at = 0; at < count; at += kBlock) {
    const std::int64_t size = std::min(kBlock, count - at);
    in.head(size) = Input(x + at, size);
    out = function(in);
    Output(y + at, size) = out.head(size);
  }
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

/// Eigen's exponential stops a little above zero, which would let masked scores leak into a softmax.
void exponentials(const float* x, float shift, float* y, std::int64_t count) {
  mapBlocks(x, y, count, [shift](const auto& in) {
    auto out = (in + shift).exp().eval();
    for (Eigen::Index index = 0; index < out.size(); ++index)
      out[index] = in[index] + shift < -103.0F ? 0 : out[index];
    return out;
  });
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
      return exponentials(x, 0, y, count);
    case Unary::Sigmoid:
      return mapBlocks(x, y, count, [](const auto& in) { return (1 + (-in).exp()).inverse(); });
    case Unary::Tanh:
      return mapBlocks(x, y, count, [](const auto& in) { return in.tanh(); });
    case Unary::Erf:
      return mapBlocks(x, y, count, [](const auto& in) { return in.erf(); });
    case Unary::Gelu:
      return mapBlocks(x, y, count, [](const auto& in) {
        return 0.5F * in * (1 + (in * (std::numbers::sqrt2_v<float> / 2)).erf());
      });
    case Unary::ErfSlope:
      return mapBlocks(x, y, count, [](const auto& in) {
        return 2 * std::numbers::inv_sqrtpi_v<float> * (-in * in).exp();
      });
    case Unary::GeluSlope:
      return mapBlocks(x, y, count, [](const auto& in) {
        const auto scaled = in * (std::numbers::sqrt2_v<float> / 2);
        // Eigen's exponential never reaches zero, so a huge x would outweigh it.
        const auto near = scaled.max(-16.0F).min(16.0F);
        return 0.5F * (1 + scaled.erf()) + std::numbers::inv_sqrtpi_v<float> * near * (-near * near).exp();
      });
  }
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

void gwPassWherePositive(const float* x, const float* gate, float* y, std::int64_t count) {
  std::transform(x, x + count, gate, y, [](float value, float open) { return open > 0 ? value : 0; });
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
  exponentials(x, -Input(x, count).maxCoeff(), y, count);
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

}  // namespace gw::kernels
