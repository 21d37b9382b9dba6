#include "core/train/task/batch_runner.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/graph/editor.h"
#include "core/graph/traversal.h"
#include "core/memory/planner.h"
#include "core/tensor/convert.h"
#include "core/train/network/forward_graph.h"
#include "core/train/network/weight_roles.h"
#include "core/train/task/sample_order.h"

namespace gw {
namespace {

/// In a few plain layers most activations and gradients are zero, and the plain kernels that skip
/// those beat the fused steps.
bool gainsFromZeros(const Model& model) {
  constexpr int kMostLayers = 5;
  int layers = 0;
  for (const NodeId id : sortedNodes(model)) {
    if (model.node(id).is("BatchNormalization") || operatorOf(model, model.node(id)).isA(classes::kRecurrent))
      return false;
    layers += operatorOf(model, model.node(id)).isA(classes::kLayer) ? 1 : 0;
  }
  return layers <= kMostLayers;
}

/// Masks put minus infinity into attention scores on purpose.
bool holdsBadNumber(const Tensor& tensor) {
  return tensor.type() == ElementType::Float32 &&
         std::ranges::any_of(tensor.values<float>(),
                             [](float number) { return std::isnan(number) || number == HUGE_VALF; });
}

}  // namespace

std::vector<std::span<const std::int64_t>> BatchRunner::slicesOf(
    std::span<const std::int64_t> samples) const {
  const std::int64_t count = std::ssize(samples);
  std::vector<std::span<const std::int64_t>> slices;
  if (const std::optional<std::int64_t> size = task_.batching.onlySize) {
    for (std::int64_t first = 0; first < count; first += *size)
      slices.push_back(samples.subspan(first, std::min(*size, count - first)));
    return slices;
  }
  const std::int64_t parts = std::min(task_.lanes, count);
  for (std::int64_t part = 0; part < parts; ++part) slices.push_back(partOf(samples, part, parts));
  return slices;
}

BatchRunner::Planned& BatchRunner::plannedFor(std::int64_t samples, std::size_t lane,
                                              const Progress& progress) {
  const std::int64_t batch = task_.batching.onlySize.value_or(samples);
  if (!graphs_.contains(batch)) {
    TrainingGraph graph = buildTrainingGraph(task_, batch, isTraining_, progress);
    if (isTraining_ && (!std::ranges::equal(graph.differentiated, task_.trained, {}, {}, &Trainable::name) ||
                        !std::ranges::equal(graph.statistics, task_.followed, {}, {}, &Trainable::name)))
      failUnsupported("for {} the model uses other weights than for a whole batch",
                      formatCount(batch, "sample"));
    Editor editor(graph.model);
    for (const Trainable& trainable : task_.model.trainables)
      editor.setWeight(trainable.value, store(weights_.at(trainable.name)));
    std::optional<Plan> plan;
    if (gainsFromZeros(task_.model.forward)) {
      FactTable facts(graph.model);
      facts.inferAll(progress);
      plan = planMemory(graph.model, facts, {}, progress);
    }
    graphs_[batch] = {std::move(graph.model), std::move(plan)};
  }
  Planned& planned = graphs_.at(batch);
  while (planned.plan && planned.executors.size() <= lane)
    planned.executors.emplace_back(planned.model, *planned.plan);
  while (!planned.plan && planned.engines.size() <= lane) planned.engines.emplace_back(planned.model, true);
  return planned;
}

NamedTensors BatchRunner::inputsFor(const Work& work, std::span<const std::int64_t> slice) const {
  // Where the model needs more samples, the last one is repeated and counts for nothing.
  Ints samples(slice.begin(), slice.end());
  std::vector<float> weights(slice.size(), work.weight);
  samples.resize(task_.batching.onlySize.value_or(std::ssize(slice)), slice.back());
  weights.resize(samples.size());
  const std::int64_t place = work.firstPlace + (slice.data() - work.samples.data());
  NamedTensors inputs{
      {kTargetsInput,
       rowsOf(task_.targets.values, samples).reshaped({std::ssize(samples), task_.targets.countPerSample()})},
      {kSampleWeightsInput, Tensor::list(weights)},
      {kDrawInput, Tensor::list(Ints{static_cast<std::int64_t>(work.seed), place})}};
  for (const Feed& feed : task_.feeds)
    inputs[feed.input] = feed.batchOf(samples, isTraining_ ? std::optional(work.seed) : std::nullopt);
  return inputs;
}

RunOptions BatchRunner::optionsFor(const Work& work, std::span<const std::int64_t> slice) const {
  return {.threads = static_cast<int>(task_.settings.threads / task_.lanes),
          .progress = work.progress,
          .seed = seedAt(static_cast<std::int64_t>(work.seed),
                         work.firstPlace + (slice.data() - work.samples.data())),
          .skipsZeros = true};
}

void BatchRunner::run(const Work& work, const std::function<void(std::span<const Slice>)>& afterRound) {
  const std::vector<std::span<const std::int64_t>> slices = slicesOf(work.samples);
  for (std::size_t first = 0; first < slices.size(); first += task_.lanes) {
    std::vector<Slice> round(std::min<std::size_t>(task_.lanes, slices.size() - first));
    std::vector<Planned*> graphs;
    for (std::size_t lane = 0; lane < round.size(); ++lane) {
      round[lane].samples = slices[first + lane];
      graphs.push_back(&plannedFor(std::ssize(round[lane].samples), lane, work.progress));
    }
    parallelFor(std::ssize(round), static_cast<int>(round.size()), [&](std::int64_t lane, std::int64_t) {
      Slice& slice = round[lane];
      const auto runOn = [&](auto& runners) {
        return runners[lane].runInPlace(inputsFor(work, slice.samples), optionsFor(work, slice.samples));
      };
      slice.outputs = graphs[lane]->plan ? runOn(graphs[lane]->executors) : runOn(graphs[lane]->engines);
    });
    afterRound(round);
  }
}

void BatchRunner::forEachGuess(const Slice& slice,
                               const std::function<void(std::int64_t, std::int64_t)>& visit) const {
  const Targets& targets = task_.targets;
  if (targets.isRegression()) return;
  const std::int64_t rows = elementCount(task_.batching.predictions) / targets.width;
  const std::int64_t* guess = slice.outputs[TrainingGraph::kGuesses].values<std::int64_t>().data();
  for (const std::int64_t sample : slice.samples) {
    for (std::int64_t row = 0; row < rows; ++row, ++guess) {
      if (const std::int64_t truth = targets.classAt(sample, row); truth >= 0) visit(truth, *guess);
    }
  }
}

double BatchRunner::squaredErrorsOf(const Slice& slice) const {
  if (isTraining_ || !task_.targets.isRegression()) return 0;
  const Tensor truths = rowsOf(task_.targets.values, slice.samples);
  const float* guess = slice.outputs[TrainingGraph::kPredictions].values<float>().data();
  double sum = 0;
  for (const float truth : truths.values<float>()) sum += std::pow(double{*guess++} - truth, 2);
  return sum;
}

std::string BatchRunner::findFirstBadTensor(const Work& work) {
  for (const Feed& feed : task_.feeds) {
    for (const std::int64_t& sample : work.samples) {
      if (!isFinite(feed.batchOf({&sample, 1})))
        return fmt::format("the input '{}', in {} of the data", feed.input, task_.data->nameOf(sample));
    }
  }
  for (const auto& [name, weight] : weights_) {
    if (!isFinite(weight)) return fmt::format("the weight '{}'", name);
  }
  std::string found;
  for (const std::span<const std::int64_t> slice : slicesOf(work.samples)) {
    Planned& planned = plannedFor(std::ssize(slice), 0, work.progress);
    RunOptions options = optionsFor(work, slice);
    options.afterNode = [&](NodeId id, const std::vector<Tensor>& outputs, double) {
      const auto bad = std::ranges::find_if(outputs, holdsBadNumber);
      if (!found.empty() || bad == outputs.end()) return;
      found = fmt::format("'{}', from {}",
                          planned.model.value(planned.model.node(id).outputs[bad - outputs.begin()]).name,
                          planned.model.describe(id));
    };
    Executor(planned.model).runInPlace(inputsFor(work, slice), options);
  }
  return found;
}

}  // namespace gw
