#pragma once

#include <memory>

#include "core/data/dataset.h"
#include "core/ops/fact_table.h"
#include "core/run/cost.h"
#include "core/run/executor.h"
#include "core/run/verification.h"
#include "core/stages/pipeline.h"

/// What is derived from a model at any stage, without changing it.
namespace gw {

/// The result keeps the model alive.
std::shared_ptr<const FactTable> inferShapes(const std::shared_ptr<const Model>& model,
                                             const Bindings& bindings, const Progress& progress = {});

/// A problem with the recipe's inputs file gives "not verified".
Verification verifyWithRecipe(const StagedModel& reduced, const Recipe& recipe,
                              const ImageDecoder& decodeImage = {}, const Progress& progress = {});

/// The recipe's sample, for the models before and after a stage.
struct SampleRun {
  SampleRun(const Model& first, const Model& second, const Recipe& recipe, const ImageDecoder& decodeImage,
            const Progress& progress);

  NamedTensors before;
  NamedTensors after;
  RunOptions options;
};

struct Costs {
  /// What both models were measured at.
  Bindings sizes;
  ModelCost before;
  ModelCost after;
};

/// At the first sizes that the verification ran, or else at likely ones.
Costs measureCosts(const StagedModel& reduced, const Bindings& bindings,
                   const std::vector<Bindings>& verifiedSizes, const Progress& progress = {});

}  // namespace gw
