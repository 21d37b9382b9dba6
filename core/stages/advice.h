#pragma once

#include "core/stages/pipeline.h"

/// Findings for which an edit is the remedy.
namespace gw {

/// Those that have a default value, which keeps them from being folded.
std::int64_t weightsAmongInputs(const Model& model);

/// The opsets that rules wait for, oldest first.
std::set<std::int64_t> awaitedOpsets(const Derivation& reduction);

struct OpsetGain {
  std::int64_t opset;
  std::int64_t savedNodes;
};

/// Converts and reduces for each awaited opset, and lists those that save more than the one before.
std::vector<OpsetGain> opsetGains(const StagedModel& reduced, const Progress& progress = {});

/// Those that write the bound sizes into the model's inputs.
Edits editsThatFix(const Model& model, const Bindings& bindings);
/// Those that call the first size of the inputs "batch", where it is that of the first input. None if that is
/// no number.
Edits editsThatFreeTheBatch(const Model& model);

}  // namespace gw
