#include "core/kernels/updates.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gw::kernels {
namespace {

/// `rule(gradient, index)` gives an element's update.
template <bool IsShaped, class Rule>
UpdateSquares apply(const UpdateFactors f, const UpdateArrays a, const Rule& rule) {
  float updateSquares = 0;
  float weightSquares = 0;
#pragma GCC ivdep
  for (std::int64_t at = 0; at < a.count; ++at) {
    const float weight = a.weights[at];
    float gradient = a.gradients[at];
    if constexpr (IsShaped) {
      gradient = std::max(std::min(gradient * f.gradientScale, f.gradientLimit), -f.gradientLimit);
      gradient += (weight > 0 ? f.l1 : (weight < 0 ? -f.l1 : 0)) + f.l2 * weight;
    }
    const float update = rule(gradient, at) + f.shrinkage * weight;
    a.target[at] -= update;
    updateSquares += update * update;
    weightSquares += weight * weight;
  }
  return {updateSquares, weightSquares};
}

float blend(float& average, float decay, float value) {
  average = decay * average + (1 - decay) * value;
  return average;
}

}  // namespace

UpdateSquares gwUpdate(const UpdateFactors* factors, const UpdateArrays* arrays) {
  const UpdateFactors f = *factors;
  float* first = arrays->moments[0];
  float* second = arrays->moments[1];
  float* third = arrays->moments[2];
  const bool isShaped =
      f.gradientScale != 1 || f.gradientLimit < std::numeric_limits<float>::max() || f.l1 != 0 || f.l2 != 0;
  const auto run = [&](const auto& rule) {
    return isShaped ? apply<true>(f, *arrays, rule) : apply<false>(f, *arrays, rule);
  };
  const auto scaled = [f](float step, float square) {
    return f.rate * step / (std::sqrt(square) + f.epsilon);
  };
  switch (f.rule) {
    case UpdateRule::Plain:
      return run([=](float g, std::int64_t) { return f.rate * g; });
    case UpdateRule::Momentum:
      return run([=](float g, std::int64_t n) {
        first[n] = f.firstDecay * first[n] + g;
        return f.rate * first[n];
      });
    case UpdateRule::Nesterov:
      return run([=](float g, std::int64_t n) {
        const float before = first[n];
        first[n] = f.firstDecay * before - f.rate * g;
        return f.firstDecay * before - (1 + f.firstDecay) * first[n];
      });
    case UpdateRule::Adam:
      return run([=](float g, std::int64_t n) {
        return scaled(blend(first[n], f.firstDecay, g), blend(second[n], f.secondDecay, g * g));
      });
    case UpdateRule::AdaMax:
      return run([=](float g, std::int64_t n) {
        second[n] = std::max(f.secondDecay * second[n], std::abs(g)) + 1e-32F;
        return f.rate * blend(first[n], f.firstDecay, g) / second[n];
      });
    case UpdateRule::Nadam:
      return run([=](float g, std::int64_t n) {
        const float ahead = f.firstDecay * blend(first[n], f.firstDecay, g) + (1 - f.firstDecay) * g;
        return scaled(ahead, blend(second[n], f.secondDecay, g * g));
      });
    case UpdateRule::AmsGrad:
      return run([=](float g, std::int64_t n) {
        const float square = blend(second[n], f.secondDecay, g * g);
        third[n] = third[n] > square ? third[n] : square;
        return scaled(blend(first[n], f.firstDecay, g), third[n]);
      });
    case UpdateRule::AdaBelief:
      return run([=](float g, std::int64_t n) {
        const float surprise = g - blend(first[n], f.firstDecay, g);
        second[n] = blend(second[n], f.secondDecay, surprise * surprise) + f.epsilon;
        return scaled(first[n], second[n]);
      });
    case UpdateRule::AdaGrad:
      return run([=](float g, std::int64_t n) { return scaled(g, first[n] += g * g); });
    case UpdateRule::RmsProp:
      return run([=](float g, std::int64_t n) { return scaled(g, blend(first[n], f.secondDecay, g * g)); });
    case UpdateRule::AdaDelta:
      return run([=](float g, std::int64_t n) {
        const float step =
            g * std::sqrt((second[n] + f.epsilon) / (blend(first[n], f.secondDecay, g * g) + f.epsilon));
        blend(second[n], f.secondDecay, step * step);
        return step;
      });
  }
  return {};
}

}  // namespace gw::kernels
