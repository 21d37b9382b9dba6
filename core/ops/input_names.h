#pragma once

#include <string>

#include "core/graph/node.h"

namespace gw {

/// A short name for one of a node's inputs, such as "weight" or "axes"; "input 2" where there is none.
std::string inputNameOf(const Node& node, std::size_t index);

}  // namespace gw
