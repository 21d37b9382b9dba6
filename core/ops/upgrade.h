#pragma once

#include <cstdint>

#include "core/graph/editor.h"

namespace gw {

/// The definitions have their upgrade steps up to here.
inline constexpr std::int64_t kNewestUpgrade = 9;

/// Brings the main graph and its subgraphs to a later version of the standard operators. Throws, with the
/// model half changed, if a node has no equal there.
void raiseOpset(Editor& editor, std::int64_t opset);

}  // namespace gw
