#pragma once

#include "core/base/file_gate.h"
#include "core/run/verification.h"
#include "core/stages/pipeline.h"

namespace gw {

/// A model's file, or a project's model with its edits applied.
struct ModelArgument {
  /// Tells the gate of all that it reads, and prints the project's notes. `more` follow the project's edits.
  ModelArgument(const std::string& path, FileGate& gate, const Edits& more = {});

  /// These throw if an edit cannot be applied or leaves the model invalid. A file is taken as it is.
  StagedModelPtr edited() const;
  StagedModelPtr last() const;
  /// Under another recipe with the same edits. `known` is an earlier result.
  StagedModelPtr run(const Recipe& changed, const StagedModelPtr& known = nullptr) const;
  /// Also runs the checks of the edits, and prints them.
  void reviewEdits(int threads) const;
  /// Those that are given go before the project's.
  Bindings bindingsOr(const Bindings& given) const { return given == Bindings() ? recipe.bindings : given; }

  bool isProject;
  /// Without a comparison.
  Recipe recipe;

 private:
  StagedModelPtr edited_;
};

/// Verifies a stage that is to be written, and refuses one whose outputs differ.
Verification requireNoDifference(const StagedModel& staged, const Recipe& recipe);

}  // namespace gw
