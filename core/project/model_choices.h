#pragma once

#include "core/stages/pipeline.h"

namespace gw {

/// A recipe that outlives its opened model: it can be stored, and carried to a newer export.
struct ModelChoices {
  /// Empty for no model.
  ModelSource source;
  Recipe recipe;

  /// Leaves out what does not fit the edited model, and adds a sentence on it to `notes`. Edits always stay.
  Recipe recipeFor(const Model& edited, std::vector<std::string>& notes) const;

  bool hasModel() const { return source != ModelSource(); }
  /// Whether opening another model would lose anything. The choices about memory stay.
  bool isPlain() const { return recipe == Recipe{.memory = recipe.memory}; }
  bool operator==(const ModelChoices&) const = default;
};

/// Tells the gate of the files that a recipe names, but for that of a comparison.
void declareReading(FileGate& gate, const Recipe& recipe);

}  // namespace gw
