#include "app/model_argument.h"
#include "app/training_arguments.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "core/train/loop/rate_range.h"
#include "core/train/loop/updater.h"
#include "core/train/network/model_making.h"
#include "core/train/network/training_graph.h"
#include "core/train/server/network_drivers.h"
#include "core/train/session/task_assembly.h"
#include "ui/common/image_decoder.h"

namespace gw {
namespace {

struct TrainArguments : TrainingArguments {
  std::string model;
  std::string data;
  std::string target;
  std::string output;
  std::string loss;
  std::string updater;
  std::string momentum;
  std::string weightDecay;
  std::string validation;
  std::string l1;
  std::string l2;
  std::string clipNorm;
  std::string clipValue;
  std::string sharing;

  std::string graph;
  std::vector<std::string> frozen;
  std::int64_t batch = kNotGiven;
  std::int64_t epochs = kNotGiven;
  std::int64_t seed = kNotGiven;
  std::int64_t threads = kNotGiven;
  std::int64_t workers = kNotGiven;

  bool keepsOrder = false;
  bool reinitializes = false;
  bool standardizes = false;
  bool findsRate = false;
};

TrainingSettings settingsOf(const TrainArguments& given, const Checkpoint* resumed,
                            const Transports& transports) {
  TrainingSettings settings = resumed ? resumed->settings : TrainingSettings();
  for (const auto& [number, field] : {std::pair(given.batch, &settings.batch),
                                      {given.epochs, &settings.epochs},
                                      {given.seed, &settings.seed},
                                      {given.threads, &settings.threads},
                                      {given.workers, &settings.workers}}) {
    if (number != kNotGiven) *field = number;
  }
  if (!transports.empty()) settings.workers = transports.front()->size();
  // Other ranks on this machine need their cores too.
  if (!resumed && transports.empty() && given.threads == kNotGiven)
    settings.threads = std::clamp<std::int64_t>(
        availableThreads() / std::max<std::int64_t>(settings.workers, 1), 1, TrainingSettings::kMostThreads);
  if (!given.loss.empty()) settings.loss = lossNamed(given.loss);
  if (!given.updater.empty()) settings.updater = updaterNamed(given.updater).name;
  if (!given.sharing.empty()) settings.sharing = updateSharingNamed(given.sharing);
  if (!given.validation.empty()) settings.validation = numberOption(given.validation, "--validation");
  if (!given.frozen.empty()) settings.frozen = given.frozen;
  settings.l1 = numberOption(given.l1, "--l1").value_or(settings.l1);
  settings.l2 = numberOption(given.l2, "--l2").value_or(settings.l2);
  settings.clipNorm = numberOption(given.clipNorm, "--clip-norm").value_or(settings.clipNorm);
  settings.clipValue = numberOption(given.clipValue, "--clip-value").value_or(settings.clipValue);
  settings.shuffles = settings.shuffles && !given.keepsOrder;
  settings.reinitializes = settings.reinitializes || given.reinitializes;
  settings.standardizes = settings.standardizes || given.standardizes;
  settings.requireValid();
  return settings;
}

std::shared_ptr<const TrainingTask> taskOf(const TrainArguments& given, const TrainingSettings& settings,
                                           const std::string& target, FileGate& gate) {
  constexpr std::string_view kNewMlp = "mlp:";
  const DataSource source{given.data == "built-in" && !std::filesystem::exists(given.data) ? "" : given.data,
                          target};
  std::shared_ptr<const Model> model;
  if (!given.model.starts_with(kNewMlp)) model = modelIn(ModelArgument(given.model, gate).edited());
  gate.reads(source.path, FileRole::TrainingData);
  TaskAssembly assembly{decodeImage};
  assembly.readFor(model.get(), source);
  declareReading(gate, *assembly.data);
  if (!model)
    model = std::make_shared<const Model>(
        makeMlp(*assembly.data, parseHiddenWidths(given.model.substr(kNewMlp.size())), settings.seed));
  return assembly.taskFor(model, settings);
}

ScheduleSet schedulesOf(const TrainArguments& given, const Checkpoint* resumed,
                        const TrainingSettings& settings) {
  ScheduleSet set = given.schedules(resumed ? resumed->schedules : ScheduleSet());
  const Updater& updater = updaterNamed(settings.updater);
  if (!given.momentum.empty() && !updater.usesMomentum()) failUsage("{} has no momentum", updater.title);
  if (!updater.usesRate && (given.findsRate || !given.rate.empty() || !given.schedule.empty()))
    failUsage("{} has no learning rate", updater.title);
  if (given.findsRate && !(given.rate + given.schedule + given.resume).empty())
    failUsage("--find-lr goes without --lr, --schedule and --resume");
  setConstant(set, ScheduleRole::Momentum, "Momentum", numberOption(given.momentum, "--momentum"));
  setConstant(set, ScheduleRole::WeightDecay, "Weight decay",
              numberOption(given.weightDecay, "--weight-decay"));
  return set;
}

NamedSchedule proposedSchedule(const std::shared_ptr<const TrainingTask>& task, bool speaks) {
  const std::optional<double> peak = runRangeTest(task).suggestedRate;
  if (!peak) throw Error(ErrorKind::RequirementNotMet, "the loss fell at none of the rates that were tried");
  if (speaks)
    fmt::print(stderr, "the range test proposes a warm-up to {} and a cosine\n", formatNumber(*peak));
  return {"Learning rate", warmUpAndCosine(*peak, task->run())};
}

void train(const TrainArguments& given, FileGate& gate) {
  LoopOptions options = given.connect(given.workers, gate);
  options.modelName = std::filesystem::path(given.model).filename();
  const Transports& transports = options.transports;
  const bool speaks = options.writesFiles();
  const auto resumed =
      given.resume.empty() ? nullptr : std::make_shared<const Checkpoint>(loadCheckpoint(given.resume));
  const TrainingSettings settings = settingsOf(given, resumed.get(), transports);
  ScheduleSet schedules = schedulesOf(given, resumed.get(), settings);
  if (speaks) {
    gate.writes(given.output, FileRole::Model);
    gate.writes(given.graph, FileRole::DerivedModel);
  }
  const auto task =
      taskOf(given, settings, given.target.empty() && resumed ? resumed->data.target : given.target, gate);
  if (speaks) {
    for (const std::string& note : task->notes) printNote(note);
    fmt::print(stderr, "{} on {}, {} for validation; {}, {}\n", formatCount(task->trainedCount(), "weight"),
               formatCount(std::ssize(task->trainingSamples), "sample"),
               formatCount(std::ssize(task->validationSamples)),
               kLossNames.at(static_cast<std::size_t>(task->targets.loss)), settings.updater);
    if (!given.graph.empty())
      printNote(saveModel(buildTrainingGraph(*task, task->graphBatch(), true).model, given.graph));
  }
  if (given.findsRate) schedules.entries.push_back(proposedSchedule(task, speaks));
  const RunReadings end =
      given.runToEnd({.network = task, .checkpoint = resumed, .schedules = schedules, .options = options});
  if (speaks) printNote(saveModel(trainedModel(*task, *end.checkpoint), given.output));
  for (const auto& transport : transports) transport->finish();
}

}  // namespace

Command trainCommand() {
  const auto given = std::make_shared<TrainArguments>();
  return {
      "train", "Train a model and save it with its new weights",
      given->after(
          {{"MODEL", &given->model, "", "An ONNX model, or mlp:64,32 for a new MLP with those hidden layers",
            true},
           {"--data", &given->data, "DATA",
            "A table, an .npz, IDX files, a folder of images per class, or built-in", true},
           {"-o,--output", &given->output, "OUT.onnx", "Where to save the trained model", true},
           {"--target", &given->target, "COLUMN",
            "A table's target, by name or number (label, target, class, or else the last)"},
           {"--standardize", &given->standardizes, "", "Standardize each feature, inside the saved model"},
           {"--loss", &given->loss, "NAME",
            join(kLossNames, ", ") + " (chosen by the model and the targets)"},
           {"--updater", &given->updater, "NAME",
            join(updaters(), ", ", [](const Updater& one) { return std::string(one.name); }) + " (adam)"},
           {"--find-lr", &given->findsRate, "",
            "Run a range test first, and train with the schedule that it proposes"},
           {"--momentum", &given->momentum, "SHARE", "Momentum, or Adam's first beta"},
           {"--weight-decay", &given->weightDecay, "FACTOR", "Decay apart from the gradient, as in AdamW"},
           {"--l1", &given->l1, "FACTOR", "An L1 penalty"},
           {"--l2", &given->l2, "FACTOR", "An L2 penalty, which is weight_decay in PyTorch's SGD and Adam"},
           {"--clip-norm", &given->clipNorm, "LENGTH", "Limit the length of the whole gradient"},
           {"--clip-value", &given->clipValue, "LIMIT", "Limit each element of the gradient"},
           {"--freeze", &given->frozen, "LAYER",
            "Leave a layer or weight as it is; * stands for any text; may be repeated"},
           {"--reinitialize", &given->reinitializes, "", "Start what is not frozen from random weights"},
           {"--batch", &given->batch, "N", "Samples per step, over all workers (64)"},
           {"--epochs", &given->epochs, "N", "Passes over the data (10)"},
           {"--seed", &given->seed, "N", "For the order of samples, Dropout and new weights (0)"},
           {"--no-shuffle", &given->keepsOrder, "", "Take the samples in their order"},
           {"--validation", &given->validation, "FRACTION",
            "The share to validate on (the data's own test set, or else 0.1)"},
           {"--threads", &given->threads, "N", "For each worker (all cores; one under mpirun)"},
           {"--workers", &given->workers, "N", "Workers in this process, which divide each batch (1)"},
           {"--sharing", &given->sharing, "MODE",
            "exact sums the workers' gradients; threshold sends only large updates"},
           {"--graph", &given->graph, "FILE.onnx", "Also save the training graph, to look at"}}),
      [given](FileGate& gate) { train(*given, gate); }};
}

}  // namespace gw
