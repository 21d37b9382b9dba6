#pragma once

#include "core/quantize/layers.h"
#include "core/tensor/strided.h"

namespace gw {

/// Integers around zero, and what DequantizeLinear multiplies them by.
struct ScaledWeights {
  Tensor integers;
  Tensor scales;
};

/// As int8 from -127 to 127, with a scale for each place along the axis. `leastScales` is empty, or has one
/// for each.
ScaledWeights scaledByChannel(const Tensor& weights, std::int64_t axis,
                              const std::vector<double>& leastScales = {});

/// A matrix as int4, with the scale of least error for each block along the axis.
ScaledWeights scaledInBlocks(const Tensor& matrix, std::int64_t axis, std::int64_t block);

/// Calls `visit(index, filter, channel)` for the weights of a Conv, a Gemm or a MatMul.
template <class Visit>
void forEachWeight(const Tensor& weights, const WeightAxes& axes, const Visit& visit) {
  const Shape& shape = weights.shape();
  const Ints strides = stridesOf(shape);
  const std::int64_t taps = splitAt(shape, 1).inner;
  for (std::int64_t filter = 0; filter < shape[axes.filters]; ++filter) {
    const std::int64_t firstChannel = filter * axes.groups / shape[axes.filters] * shape[axes.depth];
    for (std::int64_t channel = 0; channel < shape[axes.depth]; ++channel) {
      for (std::int64_t tap = 0; tap < taps; ++tap)
        visit(filter * strides[axes.filters] + channel * strides[axes.depth] + tap, filter,
              firstChannel + channel);
    }
  }
}

}  // namespace gw
