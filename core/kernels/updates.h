#pragma once

#include <array>
#include <cstdint>

/// One pass that turns gradients into new weights.
namespace gw::kernels {

enum class UpdateRule : std::uint8_t {
  Plain,
  Momentum,
  Nesterov,
  Adam,
  AdaMax,
  Nadam,
  AmsGrad,
  AdaBelief,
  AdaGrad,
  RmsProp,
  AdaDelta
};

struct UpdateFactors {
  UpdateRule rule;
  /// With any correction for the number of steps in it, as is epsilon.
  float rate;
  float firstDecay;
  float secondDecay;
  float epsilon;
  /// These four shape the gradient, in this order, before the rule sees it.
  float gradientScale;
  float gradientLimit;
  float l1;
  float l2;
  /// The share of each weight that is added to its update afterwards.
  float shrinkage;
};

struct UpdateArrays {
  const float* gradients;
  const float* weights;
  /// As many as the rule keeps.
  std::array<float*, 3> moments;
  /// The updates are subtracted from it. It may be `weights`.
  float* target;
  std::int64_t count;
};

struct UpdateSquares {
  double updates;
  double weights;
};

#pragma GCC visibility push(default)
extern "C" {

UpdateSquares gwUpdate(const UpdateFactors* factors, const UpdateArrays* arrays);
}
#pragma GCC visibility pop

}  // namespace gw::kernels
