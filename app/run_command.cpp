#include <memory>

#include "app/engine_arguments.h"
#include "app/model_argument.h"
#include "core/run/executor.h"

namespace gw {
namespace {

struct RunArguments {
  std::string model;
  std::string output;
  EngineArguments engine;
};

void runModel(const RunArguments& arguments, FileGate& gate) {
  const RunOptions options{.threads = arguments.engine.threadCount()};
  gate.reads(arguments.engine.inputs, FileRole::Inputs);
  gate.writes(arguments.output, FileRole::Export);
  const StagedModelPtr staged = ModelArgument(arguments.model, gate).last();
  const Model& model = staged->model;
  Executor executor(model);
  const std::string& inputs = arguments.engine.inputs;
  saveNpz(
      executor.run(inputs.empty() ? NamedTensors() : fitToInputs(model, loadInputs(model, inputs)), options),
      arguments.output);
}

}  // namespace

Command runCommand() {
  const auto arguments = std::make_shared<RunArguments>();
  return {"run",
          "Compute a model's outputs",
          {{"MODEL", &arguments->model, "", "The ONNX model, or a project", true},
           {"--inputs", &arguments->engine.inputs, "IN.npz", "Arrays named after the model's inputs"},
           {"-o,--output", &arguments->output, "OUT.npz", "Where to write the outputs", true},
           arguments->engine.threadsArgument()},
          [arguments](FileGate& gate) { runModel(*arguments, gate); }};
}

}  // namespace gw
