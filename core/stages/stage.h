#pragma once

#include "core/fit/fitter.h"
#include "core/stages/recipe.h"

namespace gw {

struct StagedModel;

struct StageResult : Derivation {
  /// What the Quantized stage measured.
  std::shared_ptr<const QuantizationStudy> study;
  /// What the Fitted stage reached.
  std::optional<FitPoint> fit;
};

struct StageCall {
  const Model& input;
  const Recipe& recipe;
  const std::vector<OptimizerSet>& ruleSets;
  Progress progress;
  /// What this stage made of the same input under another recipe; may be null.
  const StagedModel* earlier;
  const ImageDecoder& decodeImage;
};

/// One step from the opened model towards the one that is saved.
struct Stage {
  StageId id;
  /// One that is not asked for passes its input on.
  bool (*isAskedFor)(const Recipe&);
  /// Whether it would make the same of one input under both recipes.
  bool (*isAskedTheSame)(const Recipe&, const Recipe&);
  StageResult (*run)(const StageCall&);
};

extern const Stage kEditedStage;
extern const Stage kReducedStage;
extern const Stage kQuantizedStage;
extern const Stage kFittedStage;
/// Its model is another file, and its journal only the difference from that.
extern const Stage kComparedStage;

}  // namespace gw
