#include "core/ops/windows/direct_convolution.h"

#include "core/base/parallel.h"
#include "core/ops/windows/staging.h"
#include "core/tensor/convert.h"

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

Step directConvolution(const ConvolutionGeometry& geometry, int threads) {
  constexpr std::int64_t kChannelsAtOnce = 8;
  const Staging staging(geometry);
  const std::int64_t taps = std::ssize(staging.taps());
  const std::int64_t outputs = geometry.y[1] / geometry.groups;
  const std::int64_t planeSize = elementCount(std::span(geometry.y).subspan(2));
  const std::int64_t length = inWholePackets(staging.outputSpan());
  const std::int64_t blocks = ceilDivide(outputs, kChannelsAtOnce);
  const std::int64_t tasks = geometry.x[0] * geometry.groups * blocks;
  const std::int64_t lanes = std::min<std::int64_t>(threads, tasks);
  const std::int64_t scratchPerLane = staging.size() + std::min(outputs, kChannelsAtOnce) * length;
  const auto run = [=](Execution& op) {
    const float* x = floatsOf(op.input(0));
    const float* weights = floatsOf(op.input(1));
    const std::vector<float> bias =
        op.has(2) ? toVector<float>(op.input(2)) : std::vector<float>(geometry.y[1]);
    float* y = floatsOf(op.output());
    parallelFor(lanes, threads, [&](std::int64_t lane, std::int64_t) {
      float* staged = op.scratch<float>() + lane * scratchPerLane;
      float* filtered = std::fill_n(staged, staging.size(), 0.0F);
      for (std::int64_t first = tasks * lane / lanes, task = first; task < tasks * (lane + 1) / lanes;
           ++task) {
        op.runtime().progress.throwIfCancelled();
        const std::int64_t part = task / blocks;
        const std::int64_t channel = task % blocks * kChannelsAtOnce;
        const std::int64_t filter = part % geometry.groups * outputs + channel;
        if (task == first || channel == 0) staging.stage(x + part * staging.inputSize(), staged);
        const kernels::Filtering work{staged,
                                      staging.taps().data(),
                                      taps,
                                      weights + filter * taps,
                                      bias.data() + filter,
                                      std::min(kChannelsAtOnce, outputs - channel),
                                      filtered,
                                      length};
        kernels::gwFilter(&work);
        for (std::int64_t n = 0; n < work.channels; ++n)
          staging.unstage(work.out + n * length, y + (part * outputs + channel + n) * planeSize);
      }
    });
  };
  return {run, lanes * scratchPerLane * std::int64_t{sizeof(float)}};
}

}  // namespace gw
