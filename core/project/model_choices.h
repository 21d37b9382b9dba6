#pragma once

#include "core/stages/pipeline.h"

namespace gw {

/// A recipe that outlives its opened model: it can be stored, and carried to a newer export.
struct ModelChoices {
  /// A node, known by its first result.
  struct Pin {
    std::string tensor;
    GraphId graph;

    auto operator<=>(const Pin&) const = default;
  };

  /// Empty for no model.
  ModelSource source;
  /// Its pins are the ones below.
  Recipe recipe;
  std::set<Pin> pins;

  static ModelChoices of(const StagedModel& opened, Recipe recipe);

  /// Leaves out what does not fit that model, and adds a sentence on it to `notes`.
  Recipe recipeFor(const Model& model, std::vector<std::string>& notes) const;

  bool hasModel() const { return source != ModelSource(); }
  /// Whether opening another model would lose anything. The choices about memory stay.
  bool isPlain() const { return pins.empty() && recipe == Recipe{.memory = recipe.memory}; }
  bool operator==(const ModelChoices&) const = default;
};

}  // namespace gw
