#pragma once

#include "core/graph/builder.h"
#include "core/ops/attributes.h"
#include "core/ops/fact_table.h"

namespace gw {

/// A node on its way from the revision before `version` to that one.
struct Upgrade {
  Node& node;
  int version;
  /// Where the model will end. Nodes that a step adds must be valid there.
  std::int64_t target;
  Builder& builder;
  /// Null inside a function.
  const FactTable* table;

  const Facts& facts(std::size_t input) const;
  /// As they were before this revision. Throws if a function's caller supplies any.
  Attributes attributes() const;
  /// A weight, or in a function, which cannot hold one, a Constant node.
  ValueId constant(std::string_view role, Tensor tensor) const;
  /// With the element type of the first input.
  ValueId typedLikeInput(ValueId value) const;
  void setInput(std::size_t input, ValueId value) const;
  /// Turns an attribute into an input. False if the node does not have it.
  bool moveToInput(const std::string& attribute, std::size_t input) const;
};

/// The steps that operators' definitions name.
namespace upgrades {

using Rule = bool(const Upgrade& step);
Rule attention, batchNorm, clip, crop, dft, dropout, erf, gridSample, groupNorm, pad, reduction, resize,
    roiAlign, scaleAndOffset, scatter, slice, softmax, split, squeeze, topK, upsample;

}  // namespace upgrades
}  // namespace gw
