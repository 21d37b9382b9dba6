#pragma once

#include "core/ops/registry.h"

/// One file per family. They are called by name because a static library drops self-registering objects.
namespace gw {

using AddFamily = void(OperatorRegistry& ops);
AddFamily addActivationGradients, addActivations, addArithmetic, addAttention, addClassified, addControlFlow,
    addConversion, addConvolution, addEinsum, addGather, addGenerators, addLayerGradients, addLogic,
    addLosses, addMath, addMatrixProducts, addMlFeatures, addMlModels, addMovement, addNormalization,
    addPointSampling, addPooling, addQuantization, addRandom, addRearranging, addRecurrent, addReductions,
    addReshaping, addResize, addSelection, addSequences, addSignal, addSlice, addTrainingLosses;

inline void addAllFamilies(OperatorRegistry& ops) {
  // Gradient operators come last, since they take attributes from the standard ones.
  for (AddFamily* add : {addActivations,    addArithmetic,     addAttention,     addClassified,
                         addControlFlow,    addConversion,     addConvolution,   addEinsum,
                         addGather,         addGenerators,     addLogic,         addLosses,
                         addMath,           addMatrixProducts, addMlFeatures,    addMlModels,
                         addMovement,       addNormalization,  addPointSampling, addPooling,
                         addQuantization,   addRandom,         addRearranging,   addRecurrent,
                         addReductions,     addReshaping,      addResize,        addSelection,
                         addSequences,      addSignal,         addSlice,         addActivationGradients,
                         addLayerGradients, addTrainingLosses})
    add(ops);
}

}  // namespace gw
