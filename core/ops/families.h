#pragma once

#include "core/ops/registry.h"

/// One file per family. They are called by name because a static library drops self-registering objects.
namespace gw {

using AddFamily = void(OperatorRegistry& ops);
AddFamily addActivationGradients, addActivations, addArithmetic, addAttention, addBlockQuantized,
    addClassified, addControlFlow, addConversion, addConvolution, addEinsum, addForests, addFusedAttention,
    addFusedLayers, addFusedNorms, addGather, addGenerators, addGeometry, addLayerGradients, addLinearModels,
    addLogic, addLosses, addMath, addMatrixProducts, addMlFeatures, addMovement, addNormalization, addPlacing,
    addPointSampling, addPooling, addQuantization, addQuantizedLayers, addRandom, addRearranging,
    addRecurrence, addRecurrent, addReductions, addReshaping, addResize, addScattering, addSelection,
    addSequences, addSignal, addSlice, addStrings, addSupportVectors, addTrainingLosses, addWithdrawn;

inline void addAllFamilies(OperatorRegistry& ops) {
  // The last ones take attributes or more from standard operators.
  for (AddFamily* add : {addActivations,
                         addArithmetic,
                         addAttention,
                         addBlockQuantized,
                         addClassified,
                         addControlFlow,
                         addConversion,
                         addConvolution,
                         addEinsum,
                         addForests,
                         addFusedAttention,
                         addFusedLayers,
                         addFusedNorms,
                         addGather,
                         addGenerators,
                         addGeometry,
                         addLinearModels,
                         addLogic,
                         addLosses,
                         addMath,
                         addMatrixProducts,
                         addMlFeatures,
                         addMovement,
                         addNormalization,
                         addPlacing,
                         addPointSampling,
                         addPooling,
                         addQuantization,
                         addRandom,
                         addRearranging,
                         addRecurrent,
                         addReductions,
                         addReshaping,
                         addResize,
                         addScattering,
                         addSelection,
                         addSequences,
                         addSignal,
                         addSlice,
                         addStrings,
                         addSupportVectors,
                         addWithdrawn,
                         addActivationGradients,
                         addLayerGradients,
                         addRecurrence,
                         addTrainingLosses,
                         addQuantizedLayers})
    add(ops);
}

}  // namespace gw
