#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/graph/model.h"

namespace gw {

using Properties = std::vector<std::pair<std::string, std::string>>;

/// The domain, version, description and free properties that the file states.
Properties metadataOf(const Model& model);

/// A node's free properties, in which exporters note where it came from.
Properties metadataOf(const Node& node);

}  // namespace gw
