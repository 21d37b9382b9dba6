#pragma once

#include "core/data/dataset.h"
#include "core/ops/fact_table.h"

namespace gw {

/// An output, or what one input of a Concat became in it. Each is judged on its own scale.
struct OutputPart {
  std::string name;
  std::size_t output = 0;
  /// Where its elements lie in the output, in their own order. Empty for the whole.
  Ints positions;
  /// That many elements in a row are scores, of which the highest counts. Zero if they are not.
  std::int64_t classes = 0;
  /// Otherwise the scores might be quantities, and have to stay close as well.
  bool isOnlyRanked = false;
};

/// The facts are those for one batch. `data` may be null.
std::vector<OutputPart> outputPartsOf(const Model& model, const FactTable& facts, const Dataset* data);

}  // namespace gw
