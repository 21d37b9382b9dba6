#include <memory>

#include "app/engine_arguments.h"
#include "app/model_argument.h"
#include "core/base/error.h"

namespace gw {
namespace {

struct CompareArguments {
  std::string first;
  std::string second;
  EngineArguments engine;
};

void compare(const CompareArguments& arguments, FileGate& gate) {
  const StagedModelPtr first = ModelArgument(arguments.first, gate).last();
  const VerifyOptions options = arguments.engine.verifyOptions(first->model);
  const Verification verification =
      compareModels(first->model, ModelArgument(arguments.second, gate).last()->model, options);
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
          arguments->engine.after(
              {{"A", &arguments->first, "", "The model or project that is taken to be right", true},
               {"B", &arguments->second, "", "A model with the same inputs and outputs", true}}),
          [arguments](FileGate& gate) { compare(*arguments, gate); }};
}

}  // namespace gw
