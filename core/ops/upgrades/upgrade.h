#pragma once

#include <cstdint>

#include "core/graph/editor.h"

namespace gw {

/// Brings the main graph, its subgraphs and the functions to a later version of the standard operators.
/// Throws, with the model half changed, if a node has no equal there.
void raiseOpset(Editor& editor, std::int64_t opset);

}  // namespace gw
