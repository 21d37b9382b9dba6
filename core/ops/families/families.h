#pragma once

#include "core/ops/registry.h"

/// One file per family. They are called by name because a static library drops self-registering objects.
namespace gw {

void addActivations(OperatorRegistry& ops);
void addArithmetic(OperatorRegistry& ops);
void addAttention(OperatorRegistry& ops);
void addClassified(OperatorRegistry& ops);
void addControlFlow(OperatorRegistry& ops);
void addConversion(OperatorRegistry& ops);
void addConvolution(OperatorRegistry& ops);
void addEinsum(OperatorRegistry& ops);
void addGather(OperatorRegistry& ops);
void addGenerators(OperatorRegistry& ops);
void addLogic(OperatorRegistry& ops);
void addLosses(OperatorRegistry& ops);
void addMath(OperatorRegistry& ops);
void addMatrixProducts(OperatorRegistry& ops);
void addMlFeatures(OperatorRegistry& ops);
void addMlModels(OperatorRegistry& ops);
void addMovement(OperatorRegistry& ops);
void addNormalization(OperatorRegistry& ops);
void addPooling(OperatorRegistry& ops);
void addQuantization(OperatorRegistry& ops);
void addRandom(OperatorRegistry& ops);
void addRearranging(OperatorRegistry& ops);
void addRecurrent(OperatorRegistry& ops);
void addReductions(OperatorRegistry& ops);
void addPointSampling(OperatorRegistry& ops);
void addResize(OperatorRegistry& ops);
void addSequences(OperatorRegistry& ops);
void addReshaping(OperatorRegistry& ops);
void addSelection(OperatorRegistry& ops);
void addSignal(OperatorRegistry& ops);
void addSlice(OperatorRegistry& ops);

inline void addAllFamilies(OperatorRegistry& ops) {
  for (const auto add :
       {addActivations,   addArithmetic,     addAttention,  addClassified,  addControlFlow, addConversion,
        addConvolution,   addEinsum,         addGather,     addGenerators,  addLogic,       addLosses,
        addMath,          addMatrixProducts, addMlFeatures, addMlModels,    addMovement,    addNormalization,
        addPooling,       addQuantization,   addRandom,     addRearranging, addRecurrent,   addReductions,
        addPointSampling, addResize,         addSequences,  addReshaping,   addSelection,   addSignal,
        addSlice}) {
    add(ops);
  }
}

}  // namespace gw
