#pragma once

#include <functional>
#include <map>
#include <string_view>

#include "core/ops/call.h"
#include "core/train/gradient/tape.h"

namespace gw {

/// A node, the gradients of its outputs, and the input whose gradient is wanted.
struct Backward {
  Tape& tape;
  const Call& call;
  /// Empty for an output that the loss does not depend on.
  const std::vector<ValueId>& outputGradients;
  int input;

  const Node& node() const { return call.node(); }
  ValueId x(int index = 0) const { return node().input(index); }
  ValueId y() const { return node().output(0); }
  ValueId dy() const { return outputGradients.front(); }
  Shape shapeOf(int index) const { return tape.shapeOf(x(index)); }
  Shape wantedShape() const { return shapeOf(input); }

  ValueId operator()(const std::string& opType, std::vector<ValueId> inputs,
                     std::vector<Attribute> attributes = {}) const {
    return tape.add(opType, std::move(inputs), std::move(attributes));
  }
};

/// How an operator passes gradients back, one input at a time. What the inputs' gradients have in common is
/// simply added twice, and the reducer merges it.
struct GradientRule {
  static constexpr int kAllInputs = 1 << 30;

  /// It covers this many leading inputs.
  int inputs = 1;
  /// The result may be broadcast beyond the input's shape. Empty stands for zero. Throws an Unsupported error
  /// for a variant that it does not cover.
  std::function<ValueId(const Backward&)> apply;
  /// Whether outputs after the first may have gradients too.
  bool coversAllOutputs = false;
};

using GradientRules = std::map<std::string_view, GradientRule, std::less<>>;

/// By operator name.
const GradientRules& gradientRules();

void addAttentionRules(GradientRules& rules);
void addElementwiseRules(GradientRules& rules);
void addLayerRules(GradientRules& rules);
void addMovementRules(GradientRules& rules);
void addNormalizationRules(GradientRules& rules);
void addReductionRules(GradientRules& rules);

}  // namespace gw
