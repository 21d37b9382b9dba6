// Prints the instruction set, the best time of a model in seconds, and then the time of each operator.
// engine_speed.py runs it beside ONNX Runtime.

#include <algorithm>
#include <chrono>
#include <map>

#include "core/kernels/kernels.h"
#include "core/onnx/model_file.h"
#include "core/run/executor.h"
#include "core/run/trial_inputs.h"

int main(int argc, char** argv) try {
  using namespace gw;
  if (argc != 4) failUsage("usage: engine_timer MODEL RUNS THREADS");
  const Model model = loadModel(argv[1]);
  const NamedTensors inputs = trialInputs(model, sizeCandidates(model, {}).front(), 0);
  Executor executor(model);
  double best = 1e9;
  std::map<std::string, double> bestByOperator;
  for (int run = 0; run < std::stoi(argv[2]); ++run) {
    std::map<std::string, double> byOperator;
    const auto note = [&](NodeId id, const std::vector<Tensor>&, double seconds) {
      byOperator[model.node(id).opType] += seconds;
    };
    const auto start = std::chrono::steady_clock::now();
    executor.run(inputs, {.threads = std::stoi(argv[3]), .afterNode = note});
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (seconds < best) bestByOperator = byOperator;
    best = std::min(best, seconds);
  }
  fmt::print("{} {}\n", kernels::gwInstructionSet(), best);
  for (const auto& [opType, seconds] : bestByOperator) fmt::print("{} {:.2f} ms\n", opType, seconds * 1000);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
