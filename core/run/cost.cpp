#include "core/run/cost.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/graph/traversal.h"
#include "core/ops/fact_table.h"
#include "core/run/engine.h"
#include "core/run/trial_inputs.h"

namespace gw {
namespace {

constexpr int kMostRuns = 3;
constexpr double kEnoughSeconds = 1;

/// An input's default counts too, as the weights of a training graph are such.
std::int64_t storedCountOf(const Model& model, const FactTable& facts, ValueId id) {
  if (facts.of(id).constant) return facts.of(id).constant->count();
  return model.value(id).weight ? model.value(id).weight->tensor.count() : 0;
}

/// The stored tensor behind a value, looking through the Transposes and Casts that exporters leave on
/// weights.
ValueId parameterBehind(const Model& model, const FactTable& facts, ValueId id) {
  while (model.value(id).producer) {
    const Node& producer = model.node(model.value(id).producer);
    if (producer.is("Constant")) break;
    if (!producer.is("Transpose") && !producer.is("Cast") && !producer.is("Identity") &&
        !producer.is("DequantizeLinear"))
      return {};
    id = producer.input(0);
    if (!id) return {};
  }
  const Facts& known = facts.of(id);
  const bool isIndex = known.type == ElementType::Int64 || known.type == ElementType::Bool;
  return !isIndex && storedCountOf(model, facts, id) > 1 ? id : ValueId();
}

std::optional<double> bytesOf(const Node& node, const FactTable& facts) {
  double bytes = 0;
  for (const ValueId output : node.outputs) {
    const std::optional<std::int64_t> size = output ? facts.of(output).byteSize() : 0;
    if (!size) return std::nullopt;
    bytes += static_cast<double>(*size);
  }
  return bytes;
}

void measureTimes(const Model& model, const Bindings& sizes, const Progress& progress, ModelCost& cost) {
  std::unordered_map<NodeId, double> best;
  double spent = 0;
  try {
    Engine engine(model);
    const NamedTensors inputs = trialInputs(model, sizes, 0);
    for (int run = 0; run < kMostRuns && spent < kEnoughSeconds; ++run) {
      // A node that was worked out beforehand, or that nothing needs, takes no time.
      std::unordered_map<NodeId, double> times;
      for (const auto& entry : cost.nodes) times[entry.first] = 0;
      const auto shareOf = [&](NodeId id) { return std::max(cost.nodes[id].flops.value_or(0), 1.0); };
      const auto note = [&](std::span<const NodeId> covered, double seconds) {
        double all = 0;
        for (const NodeId id : covered) all += shareOf(id);
        for (const NodeId id : covered) times[id] += seconds * shareOf(id) / all;
        spent += seconds;
      };
      engine.runInPlace(inputs,
                        {.progress = progress.slice(1.0 * run / kMostRuns, (run + 1.0) / kMostRuns),
                         .maxSubgraphRuns = RunOptions::kTrialSubgraphRuns},
                        note);
      for (const auto& [id, seconds] : times) best[id] = run == 0 ? seconds : std::min(best[id], seconds);
    }
  } catch (const Error&) {
    return;  // The verification says why the model does not run.
  }
  cost.total.seconds = 0;
  for (const auto& [id, seconds] : best) *cost.total.seconds += *(cost.nodes[id].seconds = seconds);
}

}  // namespace

std::optional<double> flopsOf(const Model& model, NodeId id, const FactTable& facts) {
  const Node& node = model.node(id);
  const BoundOperator op = operatorOf(model, node);
  if (!op.definition || facts.contradictions().contains(id)) return std::nullopt;
  FlopsRule rule = op.definition->flops;
  for (const OperatorClass* base : op.operatorClass->lineage()) rule = rule ? rule : base->usualFlops;
  if (!rule) return std::nullopt;
  const std::vector<const Facts*> inputs = facts.inputsOf(node);
  const double flops = rule({Call(node, op, inputs), facts.of(node.output(0))});
  return std::isfinite(flops) ? std::optional(flops) : std::nullopt;
}

double knownFlopsOf(const Model& model, const FactTable& facts) {
  double flops = 0;
  for (const NodeId id : sortedNodes(model)) flops += flopsOf(model, id, facts).value_or(0);
  return flops;
}

ModelCost measureCost(const Model& model, const Bindings& sizes, const Progress& progress) {
  FactTable facts(model, sizes);
  facts.inferAll(progress.slice(0, 0.1));
  ModelCost cost;
  std::set<ValueId> counted;
  for (const NodeId id : sortedNodes(model)) {
    const Node& node = model.node(id);
    Cost& own = cost.nodes[id];
    for (const ValueId input : dependencies(model, node)) {
      const ValueId parameter = parameterBehind(model, facts, input);
      const bool onlyPassesItOn = node.output(0) && parameterBehind(model, facts, node.output(0));
      if (!parameter || onlyPassesItOn) continue;
      own.parameters += storedCountOf(model, facts, parameter);
      if (counted.insert(parameter).second) cost.total.parameters += storedCountOf(model, facts, parameter);
    }
    own.bytes = bytesOf(node, facts);
    own.flops = flopsOf(model, id, facts);
    if (own.flops) {
      cost.total.flops = cost.total.flops.value_or(0) + *own.flops;
    } else {
      ++cost.nodesWithUnknownFlops;
    }
  }
  const auto isFixed = [&](const Port& input) {
    return model.value(input.value).weight ||
           (facts.of(input.value).shape && toNumbers(*facts.of(input.value).shape));
  };
  if (std::ranges::all_of(model.graph().inputs, isFixed))
    measureTimes(model, sizes, progress.slice(0.1, 1), cost);
  return cost;
}

}  // namespace gw
