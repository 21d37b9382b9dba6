#pragma once

#include <vector>

#include "core/reduce/optimizer_set.h"

namespace gw {

/// In the order in which their rules are tried on a node.
const std::vector<OptimizerSet>& standardSets();

OptimizerSet deadCodeSet();
OptimizerSet inliningSet();
OptimizerSet identitySet();
OptimizerSet foldingSet();
OptimizerSet duplicateSet();
OptimizerSet sizeSet();
OptimizerSet layoutSet();
OptimizerSet sliceSet();
OptimizerSet sequenceSet();
OptimizerSet fusionSet();
OptimizerSet chainSet();
OptimizerSet broadcastSet();
OptimizerSet scaleSet();
OptimizerSet attentionSet();
OptimizerSet attentionFusionSet();
OptimizerSet rotarySet();
OptimizerSet layerSet();

}  // namespace gw
