#pragma once

#include "core/reduce/rewriter.h"

namespace gw {

/// Finds the connected nodes before a Transpose that work in any layout, and applies the Transpose to their
/// inputs instead if that leaves fewer Transposes and moves no more data.
Outcome sinkTransposes(Rewriter& graph, NodeId id);

}  // namespace gw
