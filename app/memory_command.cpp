#include <algorithm>

#include <fmt/core.h>

#include "app/command.h"
#include "app/engine_arguments.h"
#include "app/headless.h"
#include "app/model_argument.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/memory/planner.h"
#include "core/onnx/model_file.h"
#include "core/stages/memory_study.h"
#include "core/stages/pipeline.h"
#include "core/stages/plan_files.h"
#include "core/train/settings.h"
#include "ui/common/picture_file.h"
#include "ui/memory/map_export.h"

namespace gw {
namespace {

struct MemoryArguments {
  std::string file;
  std::vector<std::string> outputs;
  std::string capacity;
  std::int64_t alignment = kNotGiven;
  std::string strategy;
  std::string runtime;
  std::int64_t effort = kNotGiven;
  bool noViews = false;
  bool noInPlace = false;
  bool noReorder = false;
  bool noSearch = false;
  bool keepInputs = false;
  bool noInteger = false;
  bool repack = false;
  bool noRun = false;
  EngineArguments engine;
};

Strategy strategyNamed(const std::string& name) {
  if (lowerCase(name) == "append") return Strategy::AppendOnly;
  if (lowerCase(name) == "greedy") return Strategy::GreedyBySize;
  if (lowerCase(name) != "best") failUsage("--strategy is best, greedy or append, not '{}'", name);
  return Strategy::Best;
}

/// The options that are given go before a project's.
PlanOptions optionsOf(const MemoryArguments& arguments, PlanOptions options = {}) {
  if (!arguments.strategy.empty()) options = options.following(strategyNamed(arguments.strategy));
  options.capacity.reset();
  if (arguments.noViews) options.views = false;
  if (arguments.noInPlace) options.inPlace = false;
  if (arguments.noReorder) options.reorders = false;
  if (arguments.noSearch && options.placement == Placement::Search) options.placement = Placement::Greedy;
  if (arguments.keepInputs) options.keepsInputs = true;
  if (arguments.noInteger) options.runsIntegers = false;
  if (arguments.effort != kNotGiven) options.effort = arguments.effort;
  if (isTableFile(arguments.file)) options.alignment = 1;
  if (arguments.alignment != kNotGiven) options.alignment = arguments.alignment;
  if (!arguments.capacity.empty()) options.capacity = capacityOption(arguments.capacity);
  if (!arguments.runtime.empty())
    options.runtime = static_cast<RuntimeKind>(indexNamed(kRuntimeNames, arguments.runtime, "runtime"));
  if (isTableFile(arguments.file) && options.runtime != RuntimeKind::Any)
    failUsage("--runtime is for a model");
  requireValid(options);
  return options;
}

bool isModelFile(const std::string& output) {
  return lowerCase(output).ends_with(".onnx");
}

std::shared_ptr<const MappedPlan> planList(const MemoryArguments& arguments, FileGate& gate) {
  const std::filesystem::path path = arguments.file;
  if (arguments.engine.bindings() != Bindings()) failUsage("a buffer list has no shapes to bind");
  gate.reads(path, FileRole::BufferList);
  const BufferList list = loadBufferList(path);
  return mapPlan(
      {.name = path.filename().string(),
       .list = std::make_shared<const BufferList>(arguments.repack ? list.withoutPinnedOffsets() : list)},
      optionsOf(arguments));
}

std::shared_ptr<const MappedPlan> planModel(const MemoryArguments& arguments, FileGate& gate) {
  const Bindings given = arguments.engine.bindings();
  const ModelArgument model(arguments.file, gate);
  const PlanOptions options = optionsOf(arguments, model.recipe.memory.options);
  // Firmware is always made of the reduced model.
  const StagedModelPtr staged =
      options.runtime == RuntimeKind::Firmware ? model.run(model.recipe) : model.last();
  for (const std::string& output : arguments.outputs) {
    if (isModelFile(output)) gate.writes(output, roleOfModelAt(staged->id()));
  }
  if (std::ranges::any_of(arguments.outputs, isModelFile)) {
    model.reviewEdits(availableThreads());
    if (staged->id() >= StageId::Reduced) requireNoDifference(*staged, model.recipe);
  }
  return mapPlan(
      {std::filesystem::path(arguments.file).filename().string(), modelIn(staged), model.bindingsOr(given)},
      options);
}

void printUnplanned(const Plan& plan) {
  constexpr std::ptrdiff_t kMostListed = 5;
  const std::ptrdiff_t count = std::ssize(plan.unplanned);
  for (const UnplannedTensor& tensor : std::span(plan.unplanned).first(std::min(count, kMostListed)))
    fmt::print(stderr, "unplanned: '{}': {}\n", tensor.name, tensor.reason);
  if (count > kMostListed) fmt::print(stderr, "unplanned: {} more\n", formatCount(count - kMostListed));
  if (plan.declaredCount() > 0)
    printNote(fmt::format("the sizes of {} rest on shapes that the file declares after an unknown operator",
                          formatCount(plan.declaredCount(), "tensor")));
  if (!plan.dimsToBind().empty())
    fmt::print(stderr, "note: --dim NAME=SIZE and --shape NAME=1x3x224x224 bind sizes\n");
}

void printPeak(const MemoryMap& map) {
  constexpr std::size_t kMostListed = 3;
  std::vector<std::size_t> alive = map.aliveAt(map.peak().time);
  if (alive.empty()) return;
  const bool hasMore = alive.size() > kMostListed;
  alive.resize(std::min(alive.size(), kMostListed));
  const auto describe = [&](std::size_t index) {
    const PlannedTensor& tensor = map.plan().tensors[index];
    return fmt::format("'{}' {}", tensor.name, formatBytes(tensor.bytes));
  };
  fmt::print("peak     step {}: {}{}\n", map.peak().time, join(alive, ", ", describe),
             hasMore ? ", ..." : "");
}

void run(const MemoryArguments& arguments, FileGate& gate) {
  const std::optional<std::int64_t> capacity = optionsOf(arguments).capacity;
  for (const std::string& output : arguments.outputs) {
    if (!isPlanFile(output) && !isPictureFile(output))
      failUsage("{} must end in .json, .csv, .h, .onnx, .svg, .png or .pdf", output);
    if (isTableFile(arguments.file) && isModelFile(output)) failUsage("a buffer list has no model to write");
    if (!isModelFile(output))
      gate.writes(output, isTableFile(output) ? FileRole::BufferList : FileRole::Export);
  }
  const auto planned = isTableFile(arguments.file) ? planList(arguments, gate) : planModel(arguments, gate);
  const Plan& plan = planned->plan();
  const Model* model = planned->subject.model.get();
  printUnplanned(plan);
  if (plan.arenaBytes() == 0 && !plan.unplanned.empty()) {
    fmt::print("arena    unknown\n");
  } else {
    fmt::print("arena    {} ({}){}, {}\n", formatCount(plan.arenaBytes(), "byte"),
               formatBytes(plan.arenaBytes()), plan.unplanned.empty() ? "" : " without the unplanned tensors",
               describeGap(plan));
  }
  printPeak(planned->map);
  if (plan.bookkeepingBytes)
    fmt::print("beside   about {} of bookkeeping, an estimate for 32-bit pointers\n",
               formatBytes(*plan.bookkeepingBytes));
  if (!plan.unknownScratch.empty())
    printNote(fmt::format("the scratch of {} is not counted", join(plan.unknownScratch, ", ")));
  if (capacity && fitOf(plan, *capacity) != Fit::Fits) {
    std::fflush(stdout);
    throw Error(ErrorKind::RequirementNotMet, fmt::format("nothing was written. {} {}", planned->subject.name,
                                                          describeFit(plan, *capacity)));
  }

  ArenaRun arenaRun{.reason = "the run was switched off"};
  if (model) {
    if (!arguments.noRun) arenaRun = runPlan(*planned);
    fmt::print("weights  {}\nscratch  {}\nrun      {}\n", formatBytes(*plan.weightBytes),
               arenaRun.scratchBytes ? formatBytes(*arenaRun.scratchBytes) : "unknown", arenaRun.summary());
  }
  if (capacity && arenaRun.scratchBytes > *capacity - plan.arenaBytes())
    printNote(fmt::format("The arena {}, but not with this engine's scratch beside it.",
                          describeFit(plan, *capacity)));
  arenaRun.requireNoDifference();
  for (const std::string& output : arguments.outputs) {
    if (isPlanFile(output)) {
      printNote(exportPlan(*planned, arenaRun, output));
    } else {
      const auto application = headlessApplication();
      exportMaps({MapScene(planned, capacity)}, output);
    }
  }
}

}  // namespace

Command memoryCommand() {
  const auto arguments = std::make_shared<MemoryArguments>();
  return {
      "memory",
      "Plan where each tensor lives in one arena",
      {{"FILE", &arguments->file, "", "An ONNX model, or a list of buffers in MiniMalloc's CSV format", true},
       {"-o,--output", &arguments->outputs, "OUT",
        "The plan as .json, .csv or .h, the model in planned order as .onnx, or the map as .svg, .png or "
        ".pdf; may be repeated"},
       {"--capacity", &arguments->capacity, "BYTES", "Exit with 4 unless it fits, as in 65536 or 64KiB"},
       {"--align", &arguments->alignment, "BYTES", "A power of two (64; 1 for a buffer list)"},
       arguments->engine.shapeArgument(),
       arguments->engine.dimArgument(),
       {"--strategy", &arguments->strategy, "NAME", "best (the default), greedy or append"},
       {"--runtime", &arguments->runtime, "NAME",
        "any (the default), tflite-micro, or firmware as 'fit' writes it"},
       {"--no-views", &arguments->noViews, "", "Reshape and its kin copy their input"},
       {"--no-in-place", &arguments->noInPlace, "", "No operator writes over its input"},
       {"--no-reorder", &arguments->noReorder, "", "Keep the nodes in the file's order"},
       {"--no-search", &arguments->noSearch, "", "Place the buffers greedily by size"},
       {"--no-integer", &arguments->noInteger, "", "Plan the floats between a quantized model's layers too"},
       {"--keep-inputs", &arguments->keepInputs, "", "Leave the inputs intact until the end of the run"},
       {"--effort", &arguments->effort, "N", "Search that many times as long (1)"},
       {"--repack", &arguments->repack, "", "Ignore the offsets in a buffer list"},
       {"--no-run", &arguments->noRun, "",
        "Do not run the model in the arena, which leaves its scratch unknown"}},
      [arguments](FileGate& gate) { run(*arguments, gate); }};
}

}  // namespace gw
