#include "core/kernels/word_frames.h"

#include "core/kernels/packets.h"

namespace gw::kernels {

void gwScoreFrame(const WordFrame* frame, float* dots) {
  using namespace Eigen::internal;
  const WordFrame f = *frame;
  const Index targets = f.targetStarts[f.examples];
  for (Index example = 0; example < f.examples; ++example) {
    float* mean = f.means + example * f.width;
    const Index first = f.inputStarts[example];
    const Index end = f.inputStarts[example + 1];
    const Packet share = pset1<Packet>(1 / static_cast<float>(end - first));
    for (Index at = 0; at < f.width; at += kLanes) {
      Packet sum = pset1<Packet>(0);
      for (Index input = first; input < end; ++input)
        sum = padd(sum, ploadu<Packet>(f.inputs + f.inputRows[input] * f.width + at));
      pstoreu(mean + at, pmul(sum, share));
    }
    for (Index target = f.targetStarts[example]; target < f.targetStarts[example + 1]; ++target) {
      const float* row = f.outputs + f.targetRows[target] * f.width;
      // The rows lie anywhere in a table that no cache holds.
      const float* coming = f.outputs + f.targetRows[std::min(target + 4, targets - 1)] * f.width;
      Packet sum = pset1<Packet>(0);
      for (Index at = 0; at < f.width; at += kLanes) {
        __builtin_prefetch(coming + at);
        sum = pmadd(ploadu<Packet>(row + at), ploadu<Packet>(mean + at), sum);
      }
      dots[target] = predux(sum);
    }
  }
}

void gwLearnFrame(const WordFrame* frame, const float* gains) {
  using namespace Eigen::internal;
  const WordFrame f = *frame;
  for (Index example = 0; example < f.examples; ++example) {
    const Index firstTarget = f.targetStarts[example];
    const Index endTarget = f.targetStarts[example + 1];
    const Index firstInput = f.inputStarts[example];
    const Index endInput = f.inputStarts[example + 1];
    for (Index at = 0; at < f.width; at += kLanes) {
      const Packet mean = ploadu<Packet>(f.means + example * f.width + at);
      Packet change = pset1<Packet>(0);
      for (Index target = firstTarget; target < endTarget; ++target) {
        float* row = f.outputs + f.targetRows[target] * f.width + at;
        const Packet gain = pset1<Packet>(gains[target]);
        const Packet old = ploadu<Packet>(row);
        change = pmadd(gain, old, change);
        pstoreu(row, pmadd(gain, mean, old));
      }
      for (Index input = firstInput; input < endInput; ++input) {
        float* row = f.inputs + f.inputRows[input] * f.width + at;
        pstoreu(row, padd(ploadu<Packet>(row), change));
      }
    }
  }
}

}  // namespace gw::kernels
