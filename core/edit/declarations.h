#pragma once

#include "core/graph/editor.h"
#include "core/ops/fact_table.h"

namespace gw {

/// As a port can state it: a size that stands for an unnamed one of an input is left open.
TensorType declarable(TensorType type);

/// After the editor's changes, corrects what the file declares about outputs and subgraphs' ports, and drops
/// the notes on inner tensors that may no longer hold.
void refreshDeclarations(Editor& editor, const FactTable& before, const Progress& progress = {});

}  // namespace gw
