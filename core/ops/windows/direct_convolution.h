#pragma once

#include "core/ops/execution.h"
#include "core/ops/windows/window.h"

/// Float32 convolutions over up to three axes that read a padded copy of each image, where unfolding it would
/// copy every element once per tap.
namespace gw {

struct ConvolutionGeometry {
  Window window;
  /// N×C×spatial
  Shape x;
  Shape y;
  std::int64_t groups;
};

/// Whether that is quicker than unfolding, and needs no more memory.
bool suitsDirectConvolution(const ConvolutionGeometry& geometry);

Step directConvolution(const ConvolutionGeometry& geometry, int threads);

void findFilterGradients(const ConvolutionGeometry& geometry, const float* x, const float* dy,
                         float* weightGradients, float* biasGradients, int threads);

}  // namespace gw
