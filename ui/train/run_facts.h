#pragma once

#include <map>

#include "core/train/session/training_session.h"

namespace gw {

/// What runs are compared by: "model", "data", "source", and the settings by PyTorch's names.
using RunFacts = std::map<std::string, std::string>;

RunFacts factsOf(const RunStart& start);
/// For a run that was stored without them.
RunFacts factsOf(const Checkpoint& checkpoint);

/// Empty if it is not known.
std::string factOf(const RunFacts& facts, const std::string& name);
/// Whether the curves of both measure the same thing, as far as is known.
bool areComparable(const RunFacts& a, const RunFacts& b);
/// "lr 0.01, batch_size 32": those of its settings in which some runs of its kind differ.
std::string differencesOf(const RunFacts& own, const std::vector<const RunFacts*>& all);

}  // namespace gw
