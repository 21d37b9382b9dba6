#pragma once

#include <string>
#include <vector>

#include "core/ops/call.h"
#include "core/ops/gradients/tape.h"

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

  /// The gradient of the result, times a slope.
  ValueId times(ValueId slope) const { return tape.add("Mul", {dy(), slope}); }

  ValueId operator()(const std::string& opType, std::vector<ValueId> inputs,
                     std::vector<Attribute> attributes = {}) const {
    return tape.add(opType, std::move(inputs), std::move(attributes));
  }
};

/// The rules that are too long to stand in their operator's definition, or that several share.
namespace gradients {

using Rule = ValueId(const Backward& b);

Rule unchanged, zero, slopeAtInput, slopeAtResult, difference, quotient, power, mean, extreme, choice, clip,
    parametricRelu, shrink, remainder, biasedGelu, quickGelu, affine;
Rule gemm, matMul, einsum, conv, convTranspose, averagePool;
Rule attention, rotary, recurrent;
Rule layerNorm, groupNorm, batchNorm, softmax, logSoftmax;
Rule followElements, transpose, concat, split, gather, resize;
Rule reduceSum, reduceMean, reduceExtreme, reduceL1, reduceL2, reduceSumSquare, reduceLogSumExp;

}  // namespace gradients

}  // namespace gw
