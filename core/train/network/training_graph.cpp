#include "core/train/network/training_graph.h"

#include "core/train/network/differentiate.h"
#include "core/train/network/forward_graph.h"

namespace gw {
namespace {

ForwardOptions forwardOptionsOf(const TrainingTask& task, std::int64_t batch, bool isTraining) {
  ForwardOptions options{.batch = batch, .isTraining = isTraining, .loss = task.targets.loss};
  for (const Feed& feed : task.feeds) options.sampleShapes.push_back(feed.sampleShape);
  for (const Trainable& trainable : task.model.trainables) {
    if (trainable.isStatistic() && std::ranges::count(task.followed, trainable.value, &Trainable::value) == 0)
      options.fixedStatistics.insert(trainable.value);
  }
  return options;
}

void addOutput(Tape& tape, ValueId value, const std::string& name) {
  const ValueId named = tape.add("Identity", {value});
  tape.output(named, name, tape.facts().of(named).tensorType());
}

ValueId asRows(Tape& tape, ValueId predictions, const Targets& targets, std::int64_t batch) {
  const std::int64_t rows = elementCount(tape.shapeOf(predictions)) / targets.width;
  if (targets.classesComeFirst)
    predictions = tape.transpose(tape.reshape(predictions, {batch, targets.width, rows / batch}), {0, 2, 1});
  return tape.reshape(predictions, {rows, targets.width});
}

}  // namespace

TrainingGraph buildTrainingGraph(const TrainingTask& task, std::int64_t batch, bool isTraining,
                                 const Progress& progress) {
  constexpr std::array kLossOperators{"CrossEntropyLoss", "BinaryCrossEntropyLoss", "SquaredErrorLoss",
                                      "AbsoluteErrorLoss"};
  auto [model, statistics] =
      buildForwardGraph(task.model, forwardOptionsOf(task, batch, isTraining), progress);
  std::vector<ValueId> results;
  std::ranges::transform(model.graph().outputs, std::back_inserter(results), &Port::value);
  Editor editor(model);
  editor.removePorts(PortSide::Output);
  Builder ports(editor);
  const ValueId targets =
      ports.input(kTargetsInput, task.targets.values.type(), {batch, task.targets.countPerSample()});
  const ValueId weights = ports.input(kSampleWeightsInput, ElementType::Float32, {batch});
  Tape tape(editor);
  tape.facts().inferAll(progress);
  tape.setScope("/loss");
  const ValueId rows = asRows(tape, results.front(), task.targets, batch);
  const std::vector<ValueId> loss = tape.addWithOutputs(
      3,
      tape.draft(kLossOperators.at(static_cast<std::size_t>(task.targets.loss)), {rows, targets, weights}));
  addOutput(tape, loss[0], "training.loss");
  addOutput(tape, loss[2], "training.guesses");
  if (!isTraining && task.targets.isRegression()) addOutput(tape, rows, "training.predictions");
  std::vector<std::string> differentiated;
  if (isTraining) {
    std::vector<ValueId> sources;
    std::ranges::transform(task.trained, std::back_inserter(sources), &Trainable::value);
    const std::vector<ValueId> gradients = differentiate(tape, rows, loss[1], sources);
    tape.setScope("/backward");
    for (std::size_t index = 0; index < gradients.size(); ++index) {
      if (!gradients[index]) continue;
      differentiated.push_back(task.trained[index].name);
      addOutput(tape, gradients[index], differentiated.back() + ".gradient");
    }
    for (std::size_t index = 1; index < results.size(); ++index)
      editor.addPort(PortSide::Output, {results[index], tape.facts().of(results[index]).tensorType()});
  }
  return {reducedForTraining(model, progress), std::move(differentiated), std::move(statistics)};
}

}  // namespace gw
