#include "core/reduce/rules/standard_sets.h"

namespace gw {

const std::vector<OptimizerSet>& standardSets() {
  static const std::vector<OptimizerSet> kSets{deadCodeSet(),  functionSet(), identitySet(), foldingSet(),
                                               duplicateSet(), chainSet(),    fusionSet()};
  return kSets;
}

}  // namespace gw
