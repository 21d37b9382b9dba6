#pragma once

#include "core/graph/editor.h"
#include "core/ops/fact_table.h"

namespace gw {

/// Notes the type and shape of each computed tensor in the model, without which runtimes pass over some
/// fusions. Of the outputs' sizes it replaces only those that have no name, or one that an exporter made up.
void stateShapes(Editor& editor, const FactTable& facts);

}  // namespace gw
