#include <memory>

#include "app/engine_arguments.h"
#include "app/model_argument.h"
#include "core/base/atomic_file.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "core/run/executor.h"
#include "core/stages/advice.h"
#include "core/stages/report.h"
#include "core/stages/sample_inputs.h"
#include "ui/common/image_decoder.h"

namespace gw {
namespace {

struct ReduceArguments {
  std::string model;
  std::string output;
  std::string report;
  std::vector<std::string> skip;
  std::string level;
  std::string foldLimit;
  bool keepRounding = false;
  bool noVerify = false;
  EngineArguments engine;
};

/// Options on the command line go before those of a project.
ReduceOptions withArguments(ReduceOptions options, const ReduceArguments& arguments) {
  const std::optional<Level> level = arguments.level.empty() ? options.level : levelNamed(arguments.level);
  if (!level) failUsage("--level is essential, normal or expensive, not '{}'", arguments.level);
  const std::optional<std::int64_t> limit =
      arguments.foldLimit.empty() ? options.foldLimitBytes : parseBytes(arguments.foldLimit);
  if (!limit) failUsage("--fold-limit is a number of bytes, not '{}'", arguments.foldLimit);
  options.level = *level;
  options.foldLimitBytes = *limit;
  options.keepsRounding = options.keepsRounding || arguments.keepRounding;
  options.skippedRules.insert(arguments.skip.begin(), arguments.skip.end());
  return options;
}

void printRemedies(const StagedModel& reduced) {
  if (const std::int64_t count = weightsAmongInputs(reduced.model); count > 0)
    printNote(fmt::format(
        "{} cannot be folded while also listed as inputs; 'graphwright edit --constant-weights' changes that",
        formatCount(count, "weight")));
  if (const std::set<std::int64_t> opsets = awaitedOpsets(reduced); !opsets.empty())
    printNote(fmt::format("more can be fused after 'graphwright edit --opset {}'", *opsets.rbegin()));
}

void run(const ReduceArguments& arguments, FileGate& gate) {
  gate.reads(arguments.engine.inputs, FileRole::Inputs);
  gate.writes(arguments.output, FileRole::Model);
  gate.writes(arguments.report, FileRole::Report);

  const ModelArgument model(arguments.model, gate);
  const StagedModelPtr edited = model.edited();
  VerifyOptions verifyOptions = arguments.engine.verifyOptions(edited->model);
  Recipe recipe = model.recipe.upTo(StageId::Reduced);
  recipe.reduce = withArguments(recipe.reduce, arguments);
  verifyOptions.bindings = model.bindingsOr(verifyOptions.bindings);
  if (arguments.engine.inputs.empty() && !recipe.inputsFile.empty())
    verifyOptions.inputs =
        sampleInputs(edited->model, recipe.inputsFile, verifyOptions.bindings, decodeImage);
  if (!verifyOptions.tolerance) verifyOptions.tolerance = recipe.tolerance;
  if (!arguments.noVerify) model.reviewEdits(verifyOptions.threads);

  const auto reduced = runStages(edited, recipe);
  for (const std::string& warning : reduced->warnings) fmt::print(stderr, "warning: {}\n", warning);
  Verification verification{.reason = "verification was switched off"};
  if (!arguments.noVerify) verification = verifyReduction(reduced->input->model, *reduced, verifyOptions);
  if (verification.verdict == Verdict::Differs) {
    throw Error(ErrorKind::RequirementNotMet,
                "nothing was written. " + explainDifference(*reduced, verification));
  }
  printNote(saveModel(reduced->model, arguments.output));
  if (!arguments.report.empty()) writeFileAtomically(arguments.report, formatReport(*reduced, verification));

  const ModelStatistics& before = reduced->input->statistics;
  fmt::print(stderr, "{} -> {}, weights {} -> {}, {}\n", formatCount(before.nodes),
             formatCount(reduced->statistics.nodes, "node"), formatBytes(before.weightBytes),
             formatBytes(reduced->statistics.weightBytes),
             formatCount(std::ssize(reduced->journal), "rewrite"));
  if (!arguments.noVerify) fmt::print(stderr, "{}\n", verification.summary());
  printNotes(verification);
  printRemedies(*reduced);
}

}  // namespace

Command reduceCommand() {
  const auto arguments = std::make_shared<ReduceArguments>();
  return {
      "reduce", "Rewrite a model into a smaller one that computes the same",
      arguments->engine.after(
          {{"MODEL", &arguments->model, "", "The ONNX model, or a project with its choices", true},
           {"-o,--output", &arguments->output, "OUT.onnx",
            "Where to write it; external data goes to OUT.onnx.data", true},
           {"--report", &arguments->report, "FILE.json", "Also write the counts and every rewrite"},
           {"--skip", &arguments->skip, "RULE", "Leave a rule out; may be repeated"},
           {"--level", &arguments->level, "LEVEL", "essential, normal (the default) or expensive"},
           {"--fold-limit", &arguments->foldLimit, "BYTES",
            "How much one rewrite may add to the file (16384)"},
           {"--keep-rounding", &arguments->keepRounding, "", "Leave out every rule that may alter rounding"},
           {"--no-verify", &arguments->noVerify, "", "Do not compare the two models' outputs"}}),
      [arguments](FileGate& gate) { run(*arguments, gate); }};
}

}  // namespace gw
