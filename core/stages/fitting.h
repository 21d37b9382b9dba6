#pragma once

#include "core/fit/fitter.h"
#include "core/stages/pipeline.h"

namespace gw {

/// The recipe's planner as fitting uses it. TFLite Micro runs only its own files, so ours stands in for it.
PlanOptions fittingOptionsOf(const Recipe& recipe);

/// Nothing if the sizes contradict the model, or leave a tensor unplanned.
std::optional<std::int64_t> arenaOf(const Model& model, const Bindings& sizes, const PlanOptions& options,
                                    const Progress& progress = {});

/// The model must outlive it.
Fitter fitterFor(const Model& model, const Recipe& recipe, const Progress& progress = {});

/// "The least is 40,960 bytes, with 'a' (32 KiB) at the peak"
std::string describeLeast(const FitPoint& least);

/// The ways to bring a model within a budget.
struct FitOffers {
  /// By tiling, from the model as it is to the least arena.
  std::vector<FitPoint> series;
  /// The cheapest tiling that fits, or else the least.
  FitPoint tiled;
  /// With every layer in int8. Nothing if the model is quantized already, or has no such layer.
  std::optional<std::int64_t> int8Bytes;
  /// For an int8 model with float ports that no tiling brings within the budget, if this does.
  std::optional<FitPoint> withIntegerPorts;

  struct SmallerInput {
    Edit edit;
    Shape shape;
    std::int64_t arenaBytes;
  };
  /// The largest that fits; nothing if the model takes none that does.
  std::optional<SmallerInput> smallerInput;
};

/// `staged` is the last stage before Fitted.
FitOffers offersFor(const StagedModel& staged, const Recipe& recipe, std::int64_t budget,
                    const Progress& progress = {});

}  // namespace gw
