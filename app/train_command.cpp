#include "app/engine_arguments.h"
#include "app/model_argument.h"
#include "app/training_run.h"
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
  std::string keep = "last";
  std::string plateauFactor;
  std::string plateauThreshold;
  std::string leastRate;
  std::string mean;
  std::string deviation;
  std::string imageSize;
  std::string frozenUpTo;
  EngineArguments sizes;
  std::vector<std::string> dropped;
  std::vector<std::string> features;
  std::vector<std::string> categorical;
  std::vector<std::string> numeric;
  std::string graph;
  std::vector<std::string> frozen;
  std::int64_t batch = kNotGiven;
  std::int64_t epochs = kNotGiven;
  std::int64_t seed = kNotGiven;
  std::int64_t threads = kNotGiven;
  std::int64_t workers = kNotGiven;
  std::int64_t classes = kNotGiven;
  std::int64_t patience = kNotGiven;
  std::int64_t plateau = kNotGiven;
  std::int64_t cooldown = kNotGiven;
  std::int64_t crop = kNotGiven;

  bool keepsOrder = false;
  bool reinitializes = false;
  bool standardizes = false;
  bool findsRate = false;
  bool flips = false;
};

TrainingSettings settingsOf(const TrainArguments& given, const Checkpoint* resumed,
                            const Transports& transports) {
  TrainingSettings settings = resumed ? resumed->settings : TrainingSettings();
  for (const auto& [number, field] : {std::pair(given.batch, &settings.batch),
                                      {given.epochs, &settings.epochs},
                                      {given.seed, &settings.seed},
                                      {given.threads, &settings.threads},
                                      {given.workers, &settings.workers},
                                      {given.patience, &settings.patience},
                                      {given.cooldown, &settings.plateau.cooldown},
                                      {given.crop, &settings.images.cropPadding}}) {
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
  PlateauSettings& plateau = settings.plateau;
  if (given.plateau != kNotGiven) plateau.patience = given.plateau;
  plateau.factor = numberOption(given.plateauFactor, "--plateau-factor").value_or(plateau.factor);
  plateau.threshold = numberOption(given.plateauThreshold, "--plateau-threshold").value_or(plateau.threshold);
  plateau.leastRate = numberOption(given.leastRate, "--min-lr").value_or(plateau.leastRate);
  if (!plateau.patience && plateau != PlateauSettings())
    failUsage("the settings of a plateau go with --plateau");
  setNumbers(settings.images.mean, given.mean, "--mean");
  setNumbers(settings.images.deviation, given.deviation, "--std");
  settings.images.flips = settings.images.flips || given.flips;
  settings.shuffles = settings.shuffles && !given.keepsOrder;
  settings.reinitializes = settings.reinitializes || given.reinitializes;
  settings.standardizes = settings.standardizes || given.standardizes;
  settings.requireValid();
  return settings;
}

/// Of one sample, with zero for what stays open. Empty if the options do not say.
Shape sampleShapeFor(const TrainArguments& given, const Model* model) {
  Shape shape = model ? dataNeedsOf(*model).input : Shape();
  if (!given.imageSize.empty()) {
    const Shape size = parseShape(given.imageSize);
    if (size.empty() || size.size() > 2 || elementCount(size) == 0)
      failUsage("--image-size takes a side, or HEIGHTxWIDTH");
    ImageShape image = ImageShape::of(shape).value_or(ImageShape());
    if ((image.height != 0 && image.height != size.front()) ||
        (image.width != 0 && image.width != size.back()))
      failUsage("the model takes {}; 'graphwright edit --input-shape' changes that", formatShape(shape));
    return ImageShape{image.channels, size.front(), size.back(), image.channelsLast}.sampleShape();
  }
  if (given.sizes.bindings() == Bindings()) return {};
  if (!model) failUsage("--shape and --dim are for a model's inputs");
  const Dims bound = firstInputShape(*model, given.sizes.bindings());
  shape.clear();
  for (std::size_t axis = 1; axis < bound.size(); ++axis) shape.push_back(bound[axis].number().value_or(0));
  return shape;
}

DataSource sourceOf(const TrainArguments& given, const Checkpoint* resumed, const Model* model) {
  DataSource source = resumed ? resumed->data : DataSource();
  source.path = dataOption(given.data);
  if (!given.target.empty()) source.target = given.target;
  source.columns.dropped.insert(given.dropped.begin(), given.dropped.end());
  source.columns.kept.insert(given.features.begin(), given.features.end());
  source.columns.categorical.insert(given.categorical.begin(), given.categorical.end());
  source.columns.numeric.insert(given.numeric.begin(), given.numeric.end());
  if (Shape shape = sampleShapeFor(given, model); !shape.empty()) source.sampleShape = std::move(shape);
  return source;
}

constexpr std::string_view kNewMlp = "mlp:";

/// Null for a new MLP.
StagedModelPtr modelOf(const TrainArguments& given, FileGate& gate) {
  Edits edits;
  if (given.classes != kNotGiven) edits.push_back({"classes", {{"count", std::to_string(given.classes)}}});
  if (!given.model.starts_with(kNewMlp)) return ModelArgument(given.model, gate, edits).edited();
  if (!edits.empty()) failUsage("a new MLP takes its classes from the data");
  return nullptr;
}

std::shared_ptr<const TrainingTask> taskOf(const TrainArguments& given, TrainingSettings settings,
                                           const Checkpoint* resumed, const StagedModelPtr& edited,
                                           FileGate& gate) {
  std::shared_ptr<const Model> model = edited ? modelIn(edited) : nullptr;
  const DataSource source = sourceOf(given, resumed, model.get());
  gate.reads(source.path, FileRole::TrainingData);
  TaskAssembly assembly{decodeImage};
  // An MLP that is resumed takes the columns that it was made with.
  const bool resumesMlp = !model && resumed && !source.path.empty();
  assembly.readFor(resumesMlp ? resumed->model.get() : model.get(), source);
  declareReading(gate, *assembly.data);
  if (!model) {
    model = std::make_shared<const Model>(
        makeMlp(*assembly.data, parseHiddenWidths(given.model.substr(kNewMlp.size())), settings.seed));
  } else if (assembly.otherClassCount && given.classes == kNotGiven) {
    printNote(fmt::format("The model was made for other classes; --classes {} gives it a new last layer.",
                          *assembly.otherClassCount));
  }
  if (!given.frozenUpTo.empty())
    std::ranges::copy(weightsUpTo(TrainableModel(*model).trainables, given.frozenUpTo),
                      std::back_inserter(settings.frozen));
  return assembly.taskFor(model, settings);
}

void sayWhatIsKept(const RunReadings& end, KeptEpoch epoch) {
  if (end.hasStoppedEarly)
    fmt::print(stderr, "stopped early after step {}, since the validation loss no longer fell\n",
               formatCount(end.latest.step));
  const std::optional<BestEpoch>& best = end.history.best;
  if (best && (epoch == KeptEpoch::Best || best->step != end.latest.step))
    fmt::print(stderr, "the lowest validation loss was {:.4g}, in epoch {}, {}\n", best->score.loss,
               best->epoch, epoch == KeptEpoch::Best ? "which is saved" : "which --keep best would save");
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
  const auto cyclesMomentum = [](const NamedSchedule& entry) {
    return entry.role == ScheduleRole::LearningRate && entry.schedule.momentumAt(0);
  };
  if (!given.momentum.empty() && std::ranges::any_of(set.entries, cyclesMomentum))
    printNote("--momentum holds throughout; without it the schedule cycles the momentum, as in PyTorch.");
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
  const auto kept = static_cast<KeptEpoch>(indexNamed(kKeptEpochNames, given.keep, "epoch to keep"));
  const StagedModelPtr model = modelOf(given, gate);
  options.modelName = model ? model->source.displayName() : given.model;
  const auto task = taskOf(given, settings, resumed.get(), model, gate);
  if (kept == KeptEpoch::Best && task->validationSamples.empty())
    failUsage("--keep best needs validation samples");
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
      runToEnd({.network = task, .checkpoint = resumed, .schedules = schedules, .options = options}, given,
               given.output);
  if (speaks) {
    sayWhatIsKept(end, kept);
    printNote(saveModel(trainedModel(*task, *end.checkpoint, kept), given.output));
  }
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
           {"--drop", &given->dropped, "COLUMN",
            "Leave a column out; may be repeated, as may the next three"},
           {"--feature", &given->features, "COLUMN", "Take a column that would be left out"},
           {"--categorical", &given->categorical, "COLUMN", "Take a column's values as categories"},
           {"--numeric", &given->numeric, "COLUMN", "Take them as numbers; for the target, a regression"},
           {"--classes", &given->classes, "N", "Replace the last dense layer by a fresh one with N outputs"},
           {"--image-size", &given->imageSize, "HxW", "For images, where the model leaves it open"},
           given->sizes.shapeArgument(),
           given->sizes.dimArgument(),
           {"--mean", &given->mean, "R,G,B", "Subtracted from pixels that lie from 0 to 1"},
           {"--std", &given->deviation, "R,G,B", "What they are then divided by"},
           {"--flip", &given->flips, "", "Mirror half of the training images"},
           {"--crop", &given->crop, "PADDING", "Crop training images at random, from within that much black"},
           {"--keep", &given->keep, "EPOCH", "Save the best, by validation loss, or the last (last)"},
           {"--patience", &given->patience, "N", "Stop after N epochs without a lower validation loss"},
           {"--plateau", &given->plateau, "PATIENCE", "Lower the rate as PyTorch's ReduceLROnPlateau does"},
           {"--plateau-factor", &given->plateauFactor, "FACTOR", "Its factor (0.1)"},
           {"--plateau-threshold", &given->plateauThreshold, "SHARE", "Its relative threshold (1e-4)"},
           {"--plateau-cooldown", &given->cooldown, "N", "Its cooldown (0)"},
           {"--min-lr", &given->leastRate, "RATE", "The rate that it does not go below (0)"},
           {"--standardize", &given->standardizes, "", "Standardize each feature, inside the saved model"},
           {"--loss", &given->loss, "NAME",
            join(kLossNames, ", ") + " (chosen by the model and the targets)"},
           {"--updater,--optimizer", &given->updater, "NAME",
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
           {"--freeze-up-to", &given->frozenUpTo, "LAYER", "Freeze that layer and all before it"},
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
