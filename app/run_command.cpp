#include <memory>

#include "app/engine_arguments.h"
#include "app/model_argument.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"
#include "core/run/engine.h"

namespace gw {
namespace {

struct RunArguments {
  std::string model;
  std::string output;
  std::int64_t repeats = kNotGiven;
  EngineArguments engine;
};

void runModel(const RunArguments& arguments, FileGate& gate) {
  const RunOptions options{.threads = arguments.engine.threadCount()};
  if (arguments.repeats != kNotGiven && (arguments.repeats < 1 || arguments.repeats > 1'000'000))
    failUsage("--repeat must be from 1 to 1,000,000");
  gate.reads(arguments.engine.inputs, FileRole::Inputs);
  gate.writes(arguments.output, FileRole::Export);
  const StagedModelPtr staged = ModelArgument(arguments.model, gate).last();
  const Model& model = staged->model;
  Engine engine(model);
  const std::string& file = arguments.engine.inputs;
  const NamedTensors inputs = file.empty() ? NamedTensors() : fitToInputs(model, loadInputs(model, file));
  saveNpz(engine.run(inputs, options), arguments.output);
  if (arguments.repeats == kNotGiven) return;
  std::vector<double> times(arguments.repeats);
  for (double& seconds : times) {
    const Stopwatch watch;
    engine.runInPlace(inputs, options);
    seconds = watch.seconds();
  }
  std::ranges::sort(times);
  fmt::print("best {:.3f} ms, median {:.3f} ms, of {}\n", 1000 * times.front(),
             1000 * times[times.size() / 2], formatCount(arguments.repeats, "run"));
}

}  // namespace

Command runCommand() {
  const auto arguments = std::make_shared<RunArguments>();
  return {"run",
          "Compute a model's outputs",
          {{"MODEL", &arguments->model, "", "The ONNX model, or a project", true},
           {"--inputs", &arguments->engine.inputs, "IN.npz", "Arrays named after the model's inputs"},
           {"-o,--output", &arguments->output, "OUT.npz", "Where to write the outputs", true},
           {"--repeat", &arguments->repeats, "N",
            "Then compute them N times more, and print the best and the median time"},
           arguments->engine.threadsArgument()},
          [arguments](FileGate& gate) { runModel(*arguments, gate); }};
}

}  // namespace gw
