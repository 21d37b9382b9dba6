#include "app/command.h"
#include "app/engine_arguments.h"
#include "app/model_argument.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/firmware/export.h"
#include "core/onnx/model_file.h"
#include "core/stages/analysis.h"
#include "core/stages/fitting.h"
#include "core/stages/report.h"

namespace gw {
namespace {

struct FitArguments {
  std::string model;
  std::string output;
  std::string capacity;
  bool hasSelfTest = false;
  EngineArguments engine;
};

Recipe recipeOf(const FitArguments& given, const ModelArgument& model, bool isFirmware) {
  Recipe recipe = model.recipe;
  recipe.bindings = model.bindingsOr(given.engine.bindings());
  inputTypes(model.edited()->model, recipe.bindings);
  recipe.memory.options.runtime = isFirmware ? RuntimeKind::Firmware : RuntimeKind::Any;
  if (!given.capacity.empty()) recipe.capacity = capacityOption(given.capacity);
  if (!recipe.capacity) failUsage("--capacity is needed, as in 65536 or 64KiB");
  return recipe;
}

void printTiles(const StagedModel& fitted) {
  for (const Rewrite& rewrite : fitted.journal)
    fmt::print("{}: from {} to '{}'\n", rewrite.rule, fitted.model.describe(rewrite.subject.node),
               rewrite.tensor);
  fmt::print("arena    {} of {}\n", formatCount(fitted.fit->arenaBytes),
             formatCount(*fitted.recipe.capacity, "byte"));
  fmt::print("work     {}\n", fitted.journal.empty()
                                  ? "the same, since it fits as it is"
                                  : formatShare(fitted.fit->extraWork) + " more arithmetic");
}

void fitFile(const FitArguments& given, FileGate& gate) {
  const bool isFirmware = lowerCase(given.output).ends_with(".c");
  if (!isFirmware && !lowerCase(given.output).ends_with(".onnx"))
    failUsage("{} must end in .onnx or .c", given.output);
  if (given.hasSelfTest && !isFirmware) failUsage("--self-test is for firmware, whose name ends in .c");
  isFirmware ? firmware::declareWriting(gate, given.output, given.hasSelfTest)
             : gate.writes(given.output, FileRole::DerivedModel);
  const ModelArgument model(given.model, gate);
  const Recipe recipe = recipeOf(given, model, isFirmware);
  model.reviewEdits(availableThreads());
  const StagedModelPtr fitted = model.run(recipe);
  for (const StagedModel* stage = fitted.get(); stage; stage = stage->input.get()) {
    for (const std::string& warning : stage->warnings) fmt::print(stderr, "warning: {}\n", warning);
  }
  const Verification verification = requireNoDifference(*fitted, recipe);

  if (!isFirmware) {
    printNote(saveModel(fitted->model, given.output));
    printTiles(*fitted);
    fmt::print("model    {}\n", verification.summary());
    return printNotes(verification);
  }
  const firmware::Firmware code(fitted->model, *inferShapes(modelIn(fitted), recipe.bindings),
                                fittingOptionsOf(recipe));
  const Verification compiled = firmware::exportFirmware(fitted->model, code, fitted->source.displayName(),
                                                         given.output, given.hasSelfTest);
  printTiles(*fitted);
  fmt::print("flash    {} of constants\nmodel    {}\ncode     {}\n", formatBytes(*code.plan.weightBytes),
             verification.summary(), compiled.summary());
  printNotes(verification);
  printNotes(compiled);
}

}  // namespace

Command fitCommand() {
  const auto given = std::make_shared<FitArguments>();
  return {
      "fit",
      "Rewrite a model to fit an arena, as ONNX or as C for a microcontroller",
      {{"MODEL", &given->model, "", "A model, or a project with its choices", true},
       {"--capacity", &given->capacity, "BYTES", "The most that the arena may take, as in 65536 or 64KiB"},
       {"-o,--output", &given->output, "OUT", "OUT.onnx, or OUT.c with OUT.h beside it", true},
       {"--self-test", &given->hasSelfTest, "",
        "Also write OUT_test.c, with one sample to run on the device"},
       given->engine.shapeArgument(),
       given->engine.dimArgument()},
      [given](FileGate& gate) { fitFile(*given, gate); }};
}

}  // namespace gw
