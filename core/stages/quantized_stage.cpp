#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/quantize/quantizer.h"
#include "core/stages/advice.h"
#include "core/stages/pipeline.h"
#include "core/train/judge/predictions.h"

namespace gw {
namespace {

/// Data brings its own sizes.
std::string sizesOfInputs(const Recipe& recipe) {
  return recipe.quantize.settings.data ? std::string() : formatBindings(recipe.bindings);
}

bool isFor(const QuantizationStudy& study, const Recipe& recipe) {
  return study.settings == recipe.quantize.settings && study.sizes == sizesOfInputs(recipe);
}

/// Without its data a stored study still serves. With other data it does not.
bool stillHolds(const QuantizationStudy& stored, const Convertible& model, const StageCall& call) {
  if (!isFor(stored, call.recipe) || stored.modelFingerprint != fingerprintOf(model.raised.model))
    return false;
  try {
    return !model.settings.data ||
           loadForPrediction(call.input, *model.settings.data, call.decodeImage, call.progress.slice(0, 0))
                   ->fingerprint() == stored.dataFingerprint;
  } catch (const Error&) {
    return true;
  }
}

std::shared_ptr<const QuantizationStudy> studyFor(const Convertible& model, const StageCall& call) {
  if (call.earlier && isFor(*call.earlier->study, call.recipe)) return call.earlier->study;
  if (const auto& stored = call.recipe.quantize.stored; stored && stillHolds(*stored, model, call))
    return stored;
  const SampleSet samples(model.raised.model, model.settings, call.recipe.bindingsFor(call.input),
                          call.decodeImage, call.progress.slice(0, 0));
  QuantizationStudy study = studyQuantization(model, samples, availableThreads(), call.progress);
  study.sizes = sizesOfInputs(call.recipe);
  return std::make_shared<const QuantizationStudy>(std::move(study));
}

StageResult runQuantizing(const StageCall& call) {
  const QuantizeOptions& options = call.recipe.quantize;
  options.bar.requireValid();
  if (options.settings.needsData())
    failUsage(
        "int8 needs data: the range of each tensor is measured on real samples, and made-up ones would give "
        "wrong ranges. float16, int8-weights and int4-weights need none");
  const Convertible model(call.input, options.settings, call.progress.slice(0, 0));
  if (std::ranges::all_of(model.layers, [](const ConvertibleLayer& layer) {
        return layer.role == ConvertibleLayer::Role::Follower;
      }))
    failUnsupported("the model's main graph has no float32 layer that {} applies to{}",
                    kPrecisionNames.at(static_cast<std::size_t>(options.settings.precision)),
                    weightsAmongInputs(call.input) > 0
                        ? "; its weights are also inputs, which the edit 'constant-weights' changes"
                        : "");
  const std::shared_ptr<const QuantizationStudy> study = studyFor(model, call);
  return {quantize(model, *study, options), study};
}

}  // namespace

constexpr Stage kQuantizedStage{
    .id = StageId::Quantized,
    .isAskedFor =
        [](const Recipe& recipe) { return recipe.quantize.isOn && recipe.reaches(StageId::Quantized); },
    .isAskedTheSame =
        [](const Recipe& a, const Recipe& b) {
          return a.quantize == b.quantize && sizesOfInputs(a) == sizesOfInputs(b);
        },
    .run = runQuantizing};

}  // namespace gw
