#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/reduce/rewriter.h"

namespace gw {

/// The pin or veto that forbids the rewriter's pending changes, worded as a near miss; nothing if none does.
std::optional<std::string> objectionTo(const Rewriter& graph, const std::string& rule, Subject subject);

/// The value that a veto knows a subject by. Empty for a node without a result.
ValueId valueOfSubject(const Model& model, Subject subject);

GraphId graphOfSubject(const Model& model, Subject subject);

/// A value's name before the edits, which may have handed it to another.
std::string formerName(const Model& model, const std::vector<Change>& changes, ValueId id);

}  // namespace gw
