#include "core/ops/families/direct_convolution.h"

#include "core/base/parallel.h"
#include "core/ops/families/staging.h"

namespace gw {

using namespace staged;

bool suitsDirectConvolution(const ConvolutionGeometry& geometry) {
  constexpr std::int64_t kMostStaged = 1 << 17;
  if (geometry.window.size() > kAxes ||
      elementCount(geometry.x) / geometry.x[0] / geometry.groups > kMostStaged ||
      std::ranges::all_of(geometry.window, [](const WindowAxis& axis) { return axis.kernel == 1; })) {
    return false;
  }
  const Staging staging(geometry);
  const std::int64_t outputs = elementCount(std::span(geometry.y).subspan(2));
  return staging.size() <= kMostStaged && staging.outputSpan() <= 2 * outputs;
}

void convolveDirectly(const ConvolutionGeometry& geometry, const float* x, const float* weights,
                      const float* bias, float* y, int threads, const Progress& progress) {
  constexpr std::int64_t kChannelsAtOnce = 8;
  const Staging staging(geometry);
  const std::int64_t taps = std::ssize(staging.taps());
  const std::int64_t outputs = geometry.y[1] / geometry.groups;
  const std::int64_t planeSize = elementCount(std::span(geometry.y).subspan(2));
  const std::int64_t length = inWholePackets(staging.outputSpan());
  const std::int64_t blocks = ceilDivide(outputs, kChannelsAtOnce);
  parallelFor(geometry.x[0] * geometry.groups * blocks, threads, [&](std::int64_t first, std::int64_t end) {
    const Tensor staged = zeros(ElementType::Float32, {staging.size()});
    const Tensor filtered =
        Tensor::allocate(ElementType::Float32, {std::min(outputs, kChannelsAtOnce), length});
    for (std::int64_t task = first; task < end; ++task) {
      progress.throwIfCancelled();
      const std::int64_t part = task / blocks;
      const std::int64_t channel = task % blocks * kChannelsAtOnce;
      const std::int64_t filter = part % geometry.groups * outputs + channel;
      if (task == first || channel == 0) staging.stage(x + part * staging.inputSize(), floatsOf(staged));
      const kernels::Filtering work{floatsOf(staged),
                                    staging.taps().data(),
                                    taps,
                                    weights + filter * taps,
                                    bias + filter,
                                    std::min(kChannelsAtOnce, outputs - channel),
                                    floatsOf(filtered),
                                    length};
      kernels::gwFilter(&work);
      for (std::int64_t n = 0; n < work.channels; ++n)
        staging.unstage(work.out + n * length, y + (part * outputs + channel + n) * planeSize);
    }
  });
}

}  // namespace gw
