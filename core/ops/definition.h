#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "core/ops/attribute_schema.h"
#include "core/ops/operator_class.h"

namespace gw {

class Execution;
class Inference;
class Preparation;
struct Backward;
struct Upgrade;

/// Says what it can about a node's outputs, and throws on a contradiction.
using ShapeRule = std::function<void(Inference&)>;

/// What is left to do in each run of a node, once its attributes and shapes have been read.
struct Step {
  template <std::invocable<Execution&> Run>
    requires(!std::same_as<Run, Step>)
  Step(Run work, std::int64_t scratch = 0) : run(std::move(work)), scratchBytes(scratch) {}

  std::function<void(Execution&)> run;
  /// Working memory, which the Execution provides.
  std::int64_t scratchBytes;
};

/// A function from a Preparation to a step, or just the step where there is nothing to prepare.
struct Kernel {
  Kernel() = default;
  template <std::invocable<const Preparation&> Prepare>
  Kernel(Prepare function) : prepare(std::move(function)) {}
  template <std::convertible_to<Step> Run>
  Kernel(Run run) : prepare([step = Step(std::move(run))](const Preparation&) { return step; }) {}

  std::function<Step(const Preparation&)> prepare;
};

/// How an operator passes gradients back, one input at a time. What the inputs' gradients have in common is
/// simply added twice, and the reducer merges it.
struct GradientRule {
  static constexpr int kAllInputs = 1 << 30;

  /// The result may be broadcast beyond the input's shape. Empty stands for zero. Throws an Unsupported error
  /// for a variant that it does not cover.
  ValueId (*apply)(const Backward&) = nullptr;
  /// It covers this many leading inputs.
  int inputs = 1;
  /// Whether outputs after the first may have gradients too.
  bool coversAllOutputs = false;
};

/// Changes a node so that it means the same at the next revision, or throws. Says whether it changed
/// anything.
using UpgradeStep = bool (*)(const Upgrade& step);

/// How an operator behaves. Every field is optional: what it lacks is unknown or unsupported.
struct OperatorTraits {
  OperatorClass::Bases bases{};
  /// Their names, with "?" after an optional one and "..." after the last if it repeats.
  std::string_view inputs;
  AttributeSchema attributes;
  ShapeRule shapeRule;
  /// Where it differs from that of its class.
  FlopsRule flops = nullptr;
  Kernel kernel;
  /// The first output may be written over any of this many leading inputs that has its size. The kernel must
  /// then read each element before it writes it.
  int inPlaceInputs = 0;
  /// The same for a first input of another width, in one pass from the front. A narrower result begins where
  /// the input does, and a wider one ends no later than the input.
  bool convertsInPlace = false;
  GradientRule gradient;
  /// Needed for a revision that does more than add types, or attributes whose defaults change nothing.
  UpgradeStep upgrade = nullptr;
  /// Not part of ONNX. Rules only remove or merge such a node, whatever its classes, and never make one.
  bool isRuntimeSpecific = false;
};

struct OperatorDefinition : OperatorTraits {
  std::string_view domain;
  std::string_view name;
  /// The opsets at which ONNX revised it, from the oldest that this definition covers.
  std::vector<int> versions;
  int requiredInputs = 0;
};

}  // namespace gw
