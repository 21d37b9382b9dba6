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

/// Whether a model has narrower numbers than another, so that it cannot be expected to give the same outputs.
bool isNarrowerThan(const Model& model, const Model& original);

/// On the settings' data, or on made-up inputs. Outputs that are not finite give "differs". Throws if either
/// model cannot run on the data.
Verification measureModels(const Model& original, const Model& other, const StudySettings& settings,
                           const Bindings& sizes, const ImageDecoder& decodeImage,
                           const Progress& progress = {});

/// Of a stage against its input. A problem with the recipe's files gives "not verified". The reduction behind
/// a later stage is verified too.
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

/// What a model takes on a device. What is not known is empty.
struct Footprint {
  std::optional<std::int64_t> fileBytes;
  std::optional<std::int64_t> arenaBytes;
};

struct Costs {
  /// What both models were measured at.
  Bindings sizes;
  ModelCost before;
  ModelCost after;
  /// Before and after, for the stages that follow the reduction.
  std::array<Footprint, 2> footprints;
};

/// At the first sizes that the verification ran, or else at likely ones.
Costs measureCosts(const StagedModel& reduced, const Bindings& bindings,
                   const std::vector<Bindings>& verifiedSizes, const Progress& progress = {});

}  // namespace gw
