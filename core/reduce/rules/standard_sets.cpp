#include "core/reduce/rules/standard_sets.h"

namespace gw {

const std::vector<OptimizerSet>& standardSets() {
  static const std::vector<OptimizerSet> kSets{
      deadCodeSet(),  inliningSet(),  identitySet(),        foldingSet(),  duplicateSet(), sizeSet(),
      broadcastSet(), layoutSet(),    sliceSet(),           sequenceSet(), fusionSet(),    chainSet(),
      scaleSet(),     attentionSet(), attentionFusionSet(), rotarySet(),   layerSet()};
  return kSets;
}

}  // namespace gw
