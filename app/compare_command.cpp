#include <memory>

#include "app/engine_arguments.h"
#include "core/base/error.h"
#include "core/onnx/model_file.h"

namespace gw {
namespace {

struct CompareArguments {
  std::string first;
  std::string second;
  EngineArguments engine;
};

void compare(const CompareArguments& arguments) {
  const Model first = loadModel(arguments.first);
  const VerifyOptions options = arguments.engine.verifyOptions(first);
  const Verification verification = compareModels(first, loadModel(arguments.second), options);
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
              {{"A", &arguments->first, "", "The model that is taken to be right", true},
               {"B", &arguments->second, "", "A model with the same inputs and outputs", true}}),
          [arguments](FileGate& /*gate*/) { compare(*arguments); }};
}

}  // namespace gw
