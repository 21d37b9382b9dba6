#pragma once

#include "core/edit/edit.h"
#include "core/graph/model.h"

/// How edits name the parts of a model.
namespace gw {

/// Those that a parameter of that type can take, the main graph's first. Empty for free text.
std::vector<std::string> namesFor(const Model& model, EditParameter::Type type);

/// Empty if there is none. The main graph's goes before a subgraph's.
ValueId findTensor(const Model& model, std::string_view name);

/// These throw a usage error with the nearest names. A node also goes by the name of its first result.
ValueId tensorNamed(const Model& model, std::string_view name);
NodeId nodeNamed(const Model& model, std::string_view name);
std::size_t portNamed(const Model& model, PortSide side, std::string_view name);

/// What `nodeNamed` finds it by.
std::string referenceTo(const Model& model, NodeId id);

}  // namespace gw
