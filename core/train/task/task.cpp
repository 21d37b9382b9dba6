#include "core/train/task/task.h"

#include <cmath>
#include <numeric>

#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "core/train/network/model_making.h"
#include "core/train/network/training_graph.h"
#include "core/train/task/sample_order.h"

namespace gw {
namespace {

void splitSamples(TrainingTask& task) {
  const std::int64_t usable = task.data->size() - task.data->heldOut;
  Ints& training = task.trainingSamples;
  training.resize(task.data->size());
  std::iota(training.begin(), training.end(), 0);
  std::int64_t kept = usable;
  if (task.settings.validation || task.data->heldOut == 0) {
    training.resize(usable);
    // The same for every seed, so that runs can be compared.
    shuffleSamples(training, 0);
    const double share = task.settings.validation.value_or(0.1);
    kept = std::max<std::int64_t>(
        usable - static_cast<std::int64_t>(std::ceil(share * static_cast<double>(usable) - 1e-9)), 1);
  }
  task.validationSamples.assign(training.begin() + kept, training.end());
  training.resize(kept);
  std::ranges::sort(training);
  std::ranges::sort(task.validationSamples);
}

void fitToData(TrainingTask& task) {
  const TrainingSettings& settings = task.settings;
  if (task.validationSamples.empty() && (settings.patience > 0 || settings.plateau.patience))
    failUsage("stopping early and lowering the rate on a plateau need validation samples");
  task.feeds = fitFeeds(task.model.forward, task.model.dataInputs, *task.data, settings.images, task.notes);
  if ((settings.images.flips || settings.images.cropPadding > 0) &&
      squeezed(sampleShapeOf(task.data->targets)).size() > 1)
    failUsage("flips and crops would move the images away from their targets");
  Feed& first = task.feeds.front();
  if (!task.data->isTable() || !first.fills.empty()) return;
  for (const RunningSpread& spread : spreadsOf(first, task.trainingSamples))
    first.fills.push_back(static_cast<float>(spread.mean));
}

void standardize(TrainingTask& task, const Progress& progress) {
  Model model = *task.opened;
  addStandardizing(model, task.model.dataInputs.front().value, task.feeds.front(), *task.data,
                   task.trainingSamples);
  task.model = TrainableModel(model, progress, task.settings.followsVersion1);
}

PredictionKind predictionsOf(const TrainingTask& task) {
  PredictionKind kind{task.batching.predictions, PredictionKind::Ending::Plain,
                      namesIn(*task.opened, kClassesKey)};
  if (const NodeId last = task.model.lastOperation()) {
    const Node& node = task.model.forward.node(last);
    if (node.is("Softmax") || node.is("LogSoftmax")) kind.ending = PredictionKind::Ending::Softmax;
    if (node.is("Sigmoid")) kind.ending = PredictionKind::Ending::Sigmoid;
  }
  return kind;
}

void chooseTrained(TrainingTask& task) {
  const std::vector<Trainable>& all = task.model.trainables;
  for (const std::string& pattern : task.settings.frozen) {
    if (std::ranges::none_of(all, [&](const Trainable& one) { return one.isNamedBy(pattern); }))
      failUsage("there is no layer or weight '{}' to freeze", pattern);
  }
  for (const Trainable& trainable : all) {
    // The statistics of a few samples at a time would be no use.
    const bool staysFixed =
        trainable.isFrozenBy(task.settings) || (trainable.isStatistic() && task.batching.onlySize);
    if (!staysFixed) (trainable.isStatistic() ? task.followed : task.trained).push_back(trainable);
  }
  if (task.trained.empty()) failUsage("every layer is frozen");
  if (task.batching.onlySize) {
    task.notes.push_back(fmt::format(
        "The model runs only on {} at a time, so a batch is summed from such parts{}.",
        formatCount(*task.batching.onlySize, "sample"),
        std::ranges::any_of(all, &Trainable::isStatistic) ? ", and BatchNormalization keeps its statistics"
                                                          : ""));
  } else if (task.settings.workers > 1 && !task.followed.empty()) {
    task.notes.emplace_back("BatchNormalization uses the statistics of each worker's own samples.");
  }
}

/// A lane adds up a gradient of its own, which pays only if it has enough samples to work on.
std::int64_t lanesFor(const TrainingTask& task, std::int64_t share) {
  constexpr std::int64_t kLeastSamples = 8;
  if (task.batching.onlySize) return task.settings.threads;
  if (!task.followed.empty() || !task.batching.keepsSamplesApart) return 1;
  return std::clamp<std::int64_t>(share / kLeastSamples, 1, task.settings.threads);
}

}  // namespace

TrainingTask::TrainingTask(std::shared_ptr<const Model> openedModel, std::shared_ptr<const Dataset> dataset,
                           TrainingSettings chosen, const Progress& progress)
    : opened(std::move(openedModel)),
      data(std::move(dataset)),
      settings(std::move(chosen)),
      model(*opened, progress, settings.followsVersion1) {
  settings.requireValid();
  requireDataUnchanged(*opened);
  splitSamples(*this);
  if (run().steps > INT32_MAX) failUsage("the run would take more than {} steps", formatCount(INT32_MAX));
  notes = data->notes;
  fitToData(*this);
  if (settings.standardizes) standardize(*this, progress);
  notes.insert(notes.end(), model.notes.begin(), model.notes.end());
  batching = probeBatching(model, feeds, progress);
  targets = fitTargets(*data, predictionsOf(*this), settings.loss, notes);
  chooseTrained(*this);
  const std::int64_t share =
      ceilDivide(std::min(settings.batch, std::ssize(trainingSamples)), settings.workers);
  lanes = lanesFor(*this, share);
  const TrainingGraph trial =
      buildTrainingGraph(*this, batching.onlySize.value_or(ceilDivide(share, lanes)), true, progress);
  std::erase_if(
      trained, [&](const Trainable& one) { return std::ranges::count(trial.differentiated, one.name) == 0; });
  // A function that is called twice would give one statistic two new values.
  std::erase_if(followed,
                [&](const Trainable& one) { return std::ranges::count(trial.statistics, one.name) != 1; });
  if (trained.empty()) failUnsupported("the output depends on none of the weights that are to be trained");
}

TrainingRun TrainingTask::run() const {
  TrainingRun whole{0, std::ssize(trainingSamples), settings.batch};
  whole.steps = settings.epochs * whole.iterationsPerEpoch();
  return whole;
}

std::int64_t TrainingTask::trainedCount() const {
  std::int64_t count = 0;
  for (const Trainable& trainable : trained) count += trainable.count;
  return count;
}

NamedTensors TrainingTask::initialWeights() const {
  NamedTensors weights = model.copyOfWeights();
  if (!settings.reinitializes) return weights;
  const NamedTensors drawn = model.randomWeights(settings.seed);
  for (const Trainable& trainable : model.trainables) {
    if (!trainable.isFrozenBy(settings)) weights[trainable.name] = drawn.at(trainable.name);
  }
  return weights;
}

Model TrainingTask::modelWith(const NamedTensors& weights) const {
  Model result = model.storedWith(weights);
  if (targets.hasOwnNames) setNames(result, kClassesKey, targets.classNames);
  if (!data->features.empty()) setNames(result, kFeaturesKey, data->featureNames());
  const Feed& feed = feeds.front();
  DataUse use{std::string(kLossNames.at(static_cast<std::size_t>(targets.loss))), targets.classesComeFirst,
              data->targetName, data->features, feed.fills};
  if (feed.source.divisor == 255)
    use.imageShape = feed.sampleShape.size() == 3 ? feed.sampleShape : sampleShapeOf(feed.source.values);
  if (feed.imageSteps) {
    use.mean = feed.imageSteps->settings.mean;
    use.deviation = feed.imageSteps->settings.deviation;
  }
  setDataUse(result, std::move(use));
  return result;
}

}  // namespace gw
