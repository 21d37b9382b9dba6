#include "core/run/coverage.h"

#include <fmt/format.h>

#include "core/graph/traversal.h"
#include "core/ops/tied_sizes.h"
#include "core/run/fingerprint.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

/// What a condition is computed from, nearest first.
struct Causes {
  std::vector<double> constants;
  std::vector<ValueId> inputsByValue;
  std::vector<ValueId> inputsByShape;
};

/// A parameter of a function stands for the argument of any call.
std::vector<ValueId> sourcesOf(const Model& model, ValueId id) {
  const Value& value = model.value(id);
  if (value.producer) return dependencies(model, model.node(value.producer));
  std::vector<ValueId> sources;
  const std::vector<Port>& ports = model.graph(value.graph).inputs;
  const auto position = static_cast<std::size_t>(std::ranges::find(ports, id, &Port::value) - ports.begin());
  for (std::size_t index = 0; index < model.nodeIdCount(); ++index) {
    const Node& node = model.node(NodeId::at(index));
    const Function* called = model.calledFunction(node);
    const bool isCall = called && called->body == value.graph;
    if (node.present && (isCall || std::ranges::count(node.subgraphs(), value.graph) > 0) &&
        node.input(position))
      sources.push_back(node.input(position));
  }
  return sources;
}

Causes causesOf(const Model& model, const FactTable& facts, const Node& holder) {
  constexpr std::size_t kMostVisits = 5000;
  constexpr std::int64_t kLongestList = 8;
  Causes causes;
  std::vector<std::pair<ValueId, bool>> pending;
  std::set<std::pair<ValueId, bool>> seen;
  const auto visit = [&](ValueId id, bool isShape) {
    if (id && seen.emplace(id, isShape).second) pending.emplace_back(id, isShape);
  };
  for (const std::size_t input : {0, 1}) visit(holder.input(input), false);
  for (std::size_t next = 0; next < std::min(pending.size(), kMostVisits); ++next) {
    const auto [id, isShape] = pending[next];
    const Value& value = model.value(id);
    if (const std::optional<Tensor>& known = facts.of(id).constant) {
      if (!isShape && known->count() <= kLongestList && isNumeric(known->type()))
        std::ranges::copy(toVector<double>(*known), std::back_inserter(causes.constants));
    } else if (value.isInput && value.graph == Model::kMainGraph) {
      (isShape ? causes.inputsByShape : causes.inputsByValue).push_back(id);
    } else {
      const bool asksShape =
          value.producer && operatorOf(model, model.node(value.producer)).isA(classes::kShapeQuery);
      for (const ValueId source : sourcesOf(model, id)) visit(source, isShape || asksShape);
    }
  }
  return causes;
}

/// Each constant and its neighbours, and then the ends of the usual ranges.
std::vector<double> numbersAround(std::vector<double> constants) {
  constexpr std::size_t kMostConstants = 4;
  constants.resize(std::min(constants.size(), kMostConstants));
  std::vector<double> numbers;
  const auto add = [&](double number) {
    if (std::isfinite(number) && std::ranges::count(numbers, number) == 0) numbers.push_back(number);
  };
  for (const double offset : {0, 1, -1}) {
    for (const double constant : constants) add(constant + offset);
  }
  for (const double number : {0, 1, -1, 255, -255}) add(number);
  return numbers;
}

}  // namespace

Coverage::Coverage(const Model& model) : model_(model) {
  for (std::size_t index = 0; index < model.graphIdCount() && model.graphIdCount() > 1; ++index) {
    for (const NodeId id : neededNodes(model, GraphId::at(index))) {
      for (const GraphId subgraph : model.node(id).subgraphs()) holders_[subgraph] = id;
    }
  }
  if (!holders_.empty()) facts_.emplace(model, provenSizes(model)).inferAll();
}

void Coverage::noteRun(const std::set<GraphId>& graphs, const Trial& trial) {
  for (const GraphId graph : graphs) reachedBy_.try_emplace(graph, trial);
}

std::vector<GraphId> Coverage::missed() const {
  std::vector<GraphId> graphs;
  for (const auto& [graph, holder] : holders_) {
    if (!reachedBy_.contains(graph) && reachedBy_.contains(model_.node(holder).graph) &&
        facts_->mayRun(graph))
      graphs.push_back(graph);
  }
  return graphs;
}

std::vector<Trial> Coverage::trialsTowards(GraphId graph) const {
  constexpr double kLargestSize = 1 << 16;
  const Node& holder = model_.node(holders_.at(graph));
  const Trial& nearest = reachedBy_.at(holder.graph);
  const Causes causes = causesOf(model_, *facts_, holder);
  const std::vector<double> numbers = numbersAround(causes.constants);
  std::vector<TensorType> shaped;
  shaped.reserve(causes.inputsByShape.size());
  for (const ValueId input : causes.inputsByShape) shaped.push_back(facts_->of(input).tensorType());
  std::vector<Trial> trials;
  for (const double number : numbers) {
    for (const ValueId input : causes.inputsByValue)
      trials.emplace_back(nearest).fills[model_.value(input).name] = number;
    for (const std::string& name : namedDims(shaped)) {
      if (number < 0 || number > kLargestSize || !nearest.sizes.dims.contains(name)) continue;
      trials.emplace_back(nearest).sizes.dims[name] = static_cast<std::int64_t>(number);
    }
  }
  // A condition may want something of two inputs at once.
  for (std::size_t sum = 0; causes.inputsByValue.size() > 1 && sum < numbers.size(); ++sum) {
    for (std::size_t first = 0; first <= sum; ++first) {
      Trial& trial = trials.emplace_back(nearest);
      for (const ValueId input : causes.inputsByValue)
        trial.fills[model_.value(input).name] =
            numbers[input == causes.inputsByValue.front() ? first : sum - first];
    }
  }
  return trials;
}

std::map<GraphId, std::size_t> Coverage::fingerprintsOfMissed() const {
  std::map<GraphId, NodeId> parts;
  for (const GraphId graph : missed()) parts[graph] = holders_.at(graph);
  return parts.empty() ? std::map<GraphId, std::size_t>() : fingerprintsOf(model_, parts);
}

std::vector<std::string> Coverage::missedAndChangedFrom(const Coverage& other) const {
  std::multiset<std::size_t> others;
  for (const auto& entry : other.fingerprintsOfMissed()) others.insert(entry.second);
  std::vector<std::string> parts;
  for (const auto& [graph, fingerprint] : fingerprintsOfMissed()) {
    if (others.extract(fingerprint)) continue;
    for (const Attribute& attribute : model_.node(holders_.at(graph)).attributes) {
      if (std::ranges::count(attribute.subgraphs(), graph) > 0)
        parts.push_back(fmt::format("the {} of {}", attribute.name, model_.describe(holders_.at(graph))));
    }
  }
  return parts;
}

}  // namespace gw
