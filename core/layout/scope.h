#pragma once

#include <optional>
#include <string>

#include "core/graph/node.h"

namespace gw {

/// The modules that an exporter says a node is in, outermost first, each followed by '/'. It comes from
/// PyTorch's metadata, or else from the node's name. Nothing if the node does not say.
std::optional<std::string> scopeOf(const Node& node);

/// The modules that both scopes start with.
std::string commonScope(const std::string& a, const std::string& b);

}  // namespace gw
