#pragma once

#include "core/ops/registry.h"

/// One file per family. They are called by name because a static library drops self-registering objects.
namespace gw {

void addActivations(OperatorRegistry& ops);
void addArithmetic(OperatorRegistry& ops);
void addClassified(OperatorRegistry& ops);
void addConversion(OperatorRegistry& ops);
void addConvolution(OperatorRegistry& ops);
void addGather(OperatorRegistry& ops);
void addGenerators(OperatorRegistry& ops);
void addLogic(OperatorRegistry& ops);
void addMath(OperatorRegistry& ops);
void addMatrixProducts(OperatorRegistry& ops);
void addMovement(OperatorRegistry& ops);
void addNormalization(OperatorRegistry& ops);
void addPooling(OperatorRegistry& ops);
void addReshaping(OperatorRegistry& ops);
void addSlice(OperatorRegistry& ops);

inline void addAllFamilies(OperatorRegistry& ops) {
  for (const auto add : {addActivations, addArithmetic, addClassified, addConversion, addConvolution,
                         addGather, addGenerators, addLogic, addMath, addMatrixProducts, addMovement,
                         addNormalization, addPooling, addReshaping, addSlice}) {
    add(ops);
  }
}

}  // namespace gw
