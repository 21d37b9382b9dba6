#pragma once

#include <filesystem>

#include "core/edit/edit.h"
#include "core/graph/bindings.h"
#include "core/quantize/options.h"
#include "core/reduce/driver.h"
#include "core/stages/memory_recipe.h"

namespace gw {

/// In the order in which a model passes them.
enum class StageId : std::uint8_t { Opened, Edited, Reduced, Quantized, Fitted, Compared };
inline constexpr std::array<std::string_view, 5> kStageNames{"opened", "edited", "reduced", "quantized",
                                                             "fitted"};

/// A node that no rewrite may remove, known by its first result.
struct Pin {
  std::string tensor;
  GraphId graph;

  static Pin on(const Model& model, NodeId node);
  auto operator<=>(const Pin&) const = default;
};

/// Everything that the user chose about the open model; the rest is derived from it.
struct Recipe {
  Edits edits;
  /// Its pinned nodes are found from the pins below, since edits change which nodes there are.
  ReduceOptions reduce;
  std::set<Pin> pins;
  /// For shapes, verification and costs. The reduction never relies on them.
  Bindings bindings;
  /// The sample to verify with and to show values for; empty for made-up inputs.
  std::filesystem::path inputsFile;
  std::optional<double> tolerance;
  /// A second model to show in place of the reduction; empty for none.
  std::filesystem::path comparedWith;
  /// What the second model is compared with. Without one, Opened is compared with the edited model.
  StageId comparedStage = StageId::Edited;
  /// For whoever wants an earlier stage's model. It is not stored.
  StageId stopsAfter = StageId::Compared;
  MemoryRecipe memory;
  QuantizeOptions quantize;
  /// The bytes of arena that the model is rewritten to fit, as `memory` plans it. Nothing to leave it alone.
  std::optional<std::int64_t> capacity;

  bool isComparing() const { return !comparedWith.empty() || comparedStage == StageId::Opened; }
  /// Whether a comparison, if there is one, starts no earlier than that stage.
  bool reaches(StageId stage) const { return !isComparing() || comparedStage >= stage; }
  /// Without any comparison.
  Recipe upTo(StageId stage) const;
  std::set<NodeId> pinnedIn(const Model& model) const;
  /// Those that the model's inputs accept. For each of the others a sentence is added to `notes`.
  Bindings bindingsFor(const Model& model, std::vector<std::string>* notes = nullptr) const;

  bool operator==(const Recipe&) const = default;
};

}  // namespace gw
