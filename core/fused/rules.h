#pragma once

#include "core/fused/lowering.h"

/// The operators that have steps of their own.
namespace gw::fused {

Lowering::Rule convolution, transposedConvolution, filterGradient;
Lowering::Rule denseLayer, batchedProduct, lstm;
Lowering::Rule largestPool, largestPoolGradient, globalAverage, batchNorm, batchNormGradient;
Lowering::Rule integerLayer, quantize, dequantize;

}  // namespace gw::fused
