#pragma once

#include "core/edit/editing.h"

/// What each kind of edit does. They throw a usage error for a name that the model lacks.
namespace gw::edits {

using Apply = void(Editing& editing);
Apply addOutput, appendModel, connect, convertOpset, cutAfter, cutBefore, fixInput, freeConstant,
    insertOperator, keepOutputs, makeWeightsConstant, moveOutput, removeNode, removeOutput, renameNode,
    renameTensor, replaceLastLayer, replaceWeight, setAttribute, setInputShape, setMetadata, setPortType,
    takePixels;

}  // namespace gw::edits
