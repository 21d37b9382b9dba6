#pragma once

#include "core/graph/editor.h"
#include "core/ops/fact_table.h"

namespace gw {

/// Follows changed sizes through a model that has the old ones written into Reshapes, Expands, Resizes,
/// initial states and other constants. `before` is what held until the change. What cannot be repaired is
/// left alone.
void repairSizes(Editor& editor, const FactTable& before);

}  // namespace gw
