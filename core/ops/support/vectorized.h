#pragma once

#include <algorithm>

#include "core/base/parallel.h"
#include "core/kernels/kernels.h"
#include "core/ops/support/numeric.h"

/// Where kernels hand float32 to the instruction-set library, and take a plain loop for other types.
namespace gw {

/// Broadcasts to the shape of `y`, which may be `a` itself. All three are float32.
inline void mapVectorized(kernels::Binary function, const Tensor& a, const Tensor& b, const Tensor& y) {
  const float* left = a.values<float>().data();
  const float* right = b.values<float>().data();
  float* out = y.writable<float>().data();
  forEachRun<2>(y.shape(), {broadcastStrides(a.shape(), y.shape()), broadcastStrides(b.shape(), y.shape())},
                [&](const Run<2> run) {
                  kernels::gwMapBinary(function, left + run.source[0], run.step[0], right + run.source[1],
                                       run.step[1], out + run.target, run.count);
                });
}

inline Step vectorized(kernels::Binary function, Step otherwise) {
  return [function, otherwise = std::move(otherwise)](Execution& op) {
    if (op.type(0) != ElementType::Float32) return otherwise.run(op);
    mapVectorized(function, op.input(0), op.input(1), op.output());
  };
}

/// Folding takes the plain loop, so that a saved model does not depend on the processor that reduced it.
inline Kernel vectorized(kernels::Unary function, Step otherwise) {
  return [function, otherwise = std::move(otherwise)](const Preparation& node) -> Step {
    if (node.type(0) != ElementType::Float32 || !node.isRunning()) return otherwise;
    const std::int64_t count = elementCount(node.outputShape());
    return [=, threads = node.threadsFor(8 * count)](Execution& op) {
      const float* x = op.input(0).values<float>().data();
      float* y = op.output().writable<float>().data();
      parallelFor(count, threads, [&](std::int64_t first, std::int64_t end) {
        kernels::gwMapUnary(function, x + first, y + first, end - first);
      });
    };
  };
}

template <class T>
void addProduct(const kernels::Product<T>& p) {
  if constexpr (std::is_same_v<T, float>) {
    kernels::gwAddProduct(&p);
  } else {
    const auto at = [](const kernels::Operand<T>& m, std::int64_t row, std::int64_t column) {
      return m.data[m.isTransposed ? column * m.stride + row : row * m.stride + column];
    };
    for (std::int64_t row = 0; row < p.rows; ++row) {
      T* c = p.c + row * p.cStride;
      if (p.overwrites) std::fill_n(c, p.columns, 0);
      for (std::int64_t k = 0; k < p.depth; ++k) {
        for (std::int64_t column = 0; column < p.columns; ++column)
          c[column] = kPlus(c[column], kTimes(at(p.a, row, k), at(p.b, k, column)));
      }
    }
  }
}

/// Splits the longer side of the result among threads.
template <class T>
void addProduct(const kernels::Product<T>& whole, int threads) {
  const bool byRows = whole.rows > whole.columns;
  parallelFor(byRows ? whole.rows : whole.columns, threads, [&](std::int64_t first, std::int64_t end) {
    kernels::Product<T> part = whole;
    kernels::Operand<T>& operand = byRows ? part.a : part.b;
    (byRows ? part.rows : part.columns) = end - first;
    operand.data += byRows != operand.isTransposed ? first * operand.stride : first;
    part.c += byRows ? first * part.cStride : first;
    addProduct(part);
  });
}

template <class T>
T sumOf(const T* x, std::int64_t count) {
  if constexpr (std::is_same_v<T, float>) return kernels::gwSum(x, count);
  T sum = 0;
  for (std::int64_t index = 0; index < count; ++index) sum = kPlus(sum, x[index]);
  return sum;
}

template <class T>
void scaleAndShift(const T* x, T scale, T shift, T* y, std::int64_t count) {
  if constexpr (std::is_same_v<T, float>) {
    kernels::gwScaleAndShift(x, scale, shift, y, count);
  } else {
    std::transform(x, x + count, y, [=](T value) { return value * scale + shift; });
  }
}

/// Calls `map(const In*, Out*)` for each line of `x` along an axis. `y` differs from it along that axis only.
template <class In, class Out, class Map>
void mapLanes(const Tensor& x, const AxisSplit& split, const Tensor& y, const Map& map) {
  const Widened<In> in(x);
  fillAs<Out>(y, [&](Out* out) {
    const std::int64_t outSize = y.count() / (split.outer * split.inner);
    std::vector<In> lane(split.inner > 1 ? split.size : 0);
    std::vector<Out> result(split.inner > 1 ? outSize : 0);
    for (std::int64_t outer = 0; outer < split.outer; ++outer) {
      const In* from = in.data() + outer * split.size * split.inner;
      Out* to = out + outer * outSize * split.inner;
      if (split.inner == 1) map(from, to);
      for (std::int64_t inner = 0; split.inner > 1 && inner < split.inner; ++inner) {
        for (std::int64_t index = 0; index < split.size; ++index)
          lane[index] = from[index * split.inner + inner];
        map(lane.data(), result.data());
        for (std::int64_t index = 0; index < outSize; ++index)
          to[index * split.inner + inner] = result[index];
      }
    }
  });
}

}  // namespace gw
