#include <memory>

#include "app/engine_arguments.h"
#include "app/measuring_arguments.h"
#include "app/model_argument.h"
#include "core/base/error.h"
#include "core/stages/analysis.h"
#include "core/stages/report.h"
#include "ui/common/image_decoder.h"

namespace gw {
namespace {

struct CompareArguments {
  std::string first;
  std::string second;
  MeasuringArguments measuring;
  EngineArguments engine;
};

void compare(const CompareArguments& arguments, FileGate& gate) {
  const StagedModelPtr first = ModelArgument(arguments.first, gate).last();
  const StagedModelPtr second = ModelArgument(arguments.second, gate).last();
  const VerifyOptions options = arguments.engine.verifyOptions(first->model);
  if (!arguments.measuring.data.empty()) {
    const QuantizeOptions wanted = arguments.measuring.over({}, gate);
    const Verification measured =
        measureModels(first->model, second->model, wanted.settings, options.bindings, decodeImage);
    fmt::print("{}\n{}", measured.summary(), formatMeasurement(*measured.measured));
    printNotes(measured);
    if (measured.measured->damage.strainOn(wanted.bar) > 1)
      refuse("the second model misses the bar: {}", measured.measured->damage.shortfallAt(wanted.bar));
    return;
  }
  const Verification verification = compareModels(first->model, second->model, options);
  if (verification.verdict == Verdict::Differs && isNarrowerThan(second->model, first->model))
    printNote("the second model is quantized; --data DATA measures how close it stays");
  fmt::print("{}\n", verification.summary());
  printNotes(verification);
  if (verification.verdict == Verdict::Differs)
    throw Error(ErrorKind::RequirementNotMet, "the outputs differ");
  // A script must not mistake "could not tell" for "the same".
  if (verification.verdict == Verdict::NotVerified) {
    throw Error(verification.isUnsupported ? ErrorKind::Unsupported : ErrorKind::RequirementNotMet,
                verification.reason);
  }
}

}  // namespace

Command compareCommand() {
  const auto arguments = std::make_shared<CompareArguments>();
  return {"compare", "Check that two models give the same outputs",
          arguments->engine.after(arguments->measuring.after(
              {{"A", &arguments->first, "", "The model or project that is taken to be right", true},
               {"B", &arguments->second, "", "A model with the same inputs and outputs", true}})),
          [arguments](FileGate& gate) { compare(*arguments, gate); }};
}

}  // namespace gw
