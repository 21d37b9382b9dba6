#include "core/train/network/forward_graph.h"

#include "core/edit/size_repair.h"
#include "core/graph/traversal.h"
#include "core/ops/gradients/tape.h"
#include "core/ops/training_domain.h"
#include "core/reduce/driver.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

Model withInputSizes(const TrainableModel& trainable, const std::vector<Shape>& sampleShapes,
                     std::int64_t batch) {
  Model model = trainable.forward;
  Editor editor(model);
  const Graph& graph = model.graph();
  for (std::size_t index = 0; index < sampleShapes.size(); ++index) {
    Dims shape = toDims(sampleShapes[index]);
    shape.insert(shape.begin(), batch);
    const auto port = std::ranges::find(graph.inputs, trainable.dataInputs[index].value, &Port::value);
    editor.declare(PortSide::Input, port - graph.inputs.begin(), {port->declared.element, std::move(shape)});
  }
  editor.declare(PortSide::Output, 0, {graph.outputs.front().declared.element});
  return model;
}

std::optional<Shape> knownShapeOf(const FactTable& facts, ValueId value) {
  return facts.of(value).shape ? toNumbers(*facts.of(value).shape) : std::nullopt;
}

/// Puts the nodes that behave differently in training into the wanted mode, whichever they were exported in.
class ModeSwitch {
 public:
  ModeSwitch(Tape& tape, const ForwardOptions& options, std::vector<std::string>& statistics)
      : tape_(tape), options_(options), statistics_(statistics) {}

  void switchDropout(NodeId id) {
    Node node = tape_.model().node(id);
    if (node.output(1) && tape_.model().value(node.output(1)).isUsed()) return;
    const std::optional<Tensor>& given = tape_.facts().of(node.input(1)).constant;
    if (node.input(1) && !given)
      failUnsupported("{}: its ratio must be a constant", tape_.model().describe(id));
    const float ratio =
        given ? static_cast<float>(toScalar(*given)) : Attributes(tape_.model(), node).real("ratio");
    const std::optional<Shape> shape = knownShapeOf(tape_.facts(), node.input(0));
    node.inputs.resize(1);
    node.outputs.resize(1);
    node.attributes.clear();
    node.opType = "Identity";
    if (options_.isTraining && ratio > 0) {
      node.opType = "KeyedDropout";
      node.inputs.push_back(draw());
      node.attributes = {
          {"ratio", ratio},
          {"sample_size", shape ? elementCount(*shape) / options_.batch : std::int64_t{INT32_MAX}},
          {"stream", std::int64_t{id.index}}};
    }
    tape_.replace(id, std::move(node));
  }

  void switchBatchNorm(NodeId id) {
    Node node = tape_.model().node(id);
    const auto follows = [&](ValueId statistic) {
      return tape_.model().value(statistic).isInput && !options_.fixedStatistics.contains(statistic);
    };
    node.outputs.resize(1);
    node.removeAttribute("training_mode");
    if (options_.isTraining && follows(node.input(3)) && follows(node.input(4))) {
      node.setAttribute("training_mode", std::int64_t{1});
      for (const ValueId statistic : {node.input(3), node.input(4)}) {
        statistics_.push_back(tape_.model().value(statistic).name);
        node.outputs.push_back(tape_.editor().addValue(Model::kMainGraph, statistics_.back() + ".next"));
        tape_.editor().addPort(PortSide::Output, {node.outputs.back(), {ElementType::Float32}});
      }
    }
    tape_.replace(id, std::move(node));
  }

 private:
  ValueId draw() {
    if (!draw_) draw_ = tape_.input(kDrawInput, ElementType::Int64, {2});
    return draw_;
  }

  Tape& tape_;
  const ForwardOptions& options_;
  std::vector<std::string>& statistics_;
  ValueId draw_;
};

/// Cross-entropy gives the same for the logarithms of probabilities as for the scores behind them.
void leaveEndingToLoss(Tape& tape, NodeId last, Loss loss) {
  Node node = tape.model().node(last);
  if (node.is("Softmax") && loss == Loss::CrossEntropy) node.opType = "LogSoftmax";
  if (node.is("Sigmoid") && loss == Loss::BinaryCrossEntropy) node.opType = "Identity";
  if (node.opType != tape.model().node(last).opType) tape.replace(last, std::move(node));
}

Outcome poolBeforeRelu(Rewriter& graph, const Match& match) {
  if (!match.isSelfContained() || graph.node(match.root()).output(1)) return Outcome::noMatch();
  Replacement replacement(graph, match.root());
  const ValueId pooled = replacement.add("MaxPool", {match["x"]}, graph.node(match.root()).attributes);
  return replacement.finish(replacement.draft("Relu", {pooled}));
}

const std::vector<OptimizerSet>& trainingSets() {
  static const std::vector<OptimizerSet> kSets = [] {
    std::vector<OptimizerSet> sets = standardSets();
    sets.emplace_back("Training")
        .declare(
            {.name = "pool-before-relu",
             .title = "Pool before Relu",
             .description = "Swaps a Relu with the MaxPool after it, so that it has fewer elements to see.",
             .pattern = "MaxPool(Relu(x))"},
            poolBeforeRelu);
    return sets;
  }();
  return kSets;
}

}  // namespace

ForwardGraph buildForwardGraph(const TrainableModel& trainable, const ForwardOptions& options,
                               const Progress& progress) {
  ForwardGraph result{withInputSizes(trainable, options.sampleShapes, options.batch)};
  Editor editor(result.model);
  if (const std::int64_t exported = trainable.exportedBatch().value_or(options.batch);
      exported != options.batch) {
    const Model asExported = withInputSizes(trainable, options.sampleShapes, exported);
    FactTable before(asExported);
    before.inferAll(progress);
    repairSizes(editor, before);
  }
  Tape tape(editor);
  tape.setScope("/batch");
  ModeSwitch modes(tape, options, result.statistics);
  const NodeId last = trainable.lastOperation();
  for (const NodeId id : sortedNodes(result.model)) {
    progress.throwIfCancelled();
    const Node& node = result.model.node(id);

    tape.infer(id);
    if (!operatorOf(result.model, node).definition) continue;
    if (node.is("Dropout")) modes.switchDropout(id);
    if (node.is("BatchNormalization")) modes.switchBatchNorm(id);
    if (id == last && options.loss) leaveEndingToLoss(tape, id, *options.loss);
  }
  result.model = reducedForTraining(result.model, progress);
  return result;
}

Model reducedForTraining(const Model& model, const Progress& progress) {
  return reduce(model, trainingSets(), {.foldLimitBytes = std::int64_t{64} << 20U}, {.progress = progress})
      .model;
}

}  // namespace gw
