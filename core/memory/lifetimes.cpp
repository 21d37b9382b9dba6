#include "core/memory/lifetimes.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/base/checked_math.h"
#include "core/base/text.h"
#include "core/graph/traversal.h"
#include "core/memory/planner.h"
#include "core/ops/integer_layers.h"
#include "core/ops/registry.h"

namespace gw {
namespace {

void sortUnique(std::vector<int>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

/// Random operators draw from one stream, and what a subgraph or an unknown operator does is not known here.
bool keepsItsTurn(const BoundOperator& op) {
  return !op.definition || op.isA(classes::kRandom) || op.isA(classes::kControlFlow);
}

/// What a tensor and one that is written over it take together.
std::int64_t sharedBytes(const Demand::Storage& source, const Demand::Storage& result) {
  return result.bytes > source.bytes ? std::max(result.bytes, source.offsetInWider + source.bytes)
                                     : source.bytes;
}

/// Fits a buffer to a result of another width, from that step on. Its tensors so far are the source and its
/// views.
void convertInPlace(Plan& plan, std::size_t index, std::int64_t step, const Demand::Storage& source,
                    const Demand::Storage& result) {
  constexpr std::int64_t kEnd = INT64_MAX;
  Buffer& buffer = plan.buffers[index];
  buffer.alignment = std::max(buffer.alignment, result.alignment);
  if (result.bytes > source.bytes) {
    for (PlannedTensor& tensor : plan.tensors) {
      if (tensor.buffer == index) tensor.offsetInBuffer = source.offsetInWider;
    }
    buffer.size = sharedBytes(source, result);
    if (buffer.lower < step)
      buffer.gaps.push_back({buffer.lower, step, source.offsetInWider, source.offsetInWider + source.bytes});
  }
  if (!buffer.gaps.empty() && buffer.gaps.back().upper == kEnd) buffer.gaps.back().upper = step + 1;
  if (result.bytes < buffer.size) buffer.gaps.push_back({step + 1, kEnd, 0, result.bytes});
}

class DemandBuilder {
 public:
  DemandBuilder(Demand& demand, const Model& model, const FactTable& facts, const PlanOptions& options)
      : demand_(demand),
        model_(model),
        facts_(facts),
        options_(options),
        taskOf_(model.nodeIdCount(), -1),
        openDims_(model.valueIdCount()) {
    demand.storageOf.assign(model.valueIdCount(), -1);
  }

  void addInput(ValueId id) {
    if (!model_.value(id).weight) addTensor(id, {});
    if (storageOf(id) >= 0 && options_.keepsInputs) demand_.storages[storageOf(id)].isKept = true;
  }

  void addNode(NodeId id) {
    const Node& node = model_.node(id);
    const BoundOperator op = operatorOf(model_, node);
    const int index = taskOf_[id.index] = static_cast<int>(demand_.tasks.size());
    Demand::Task& task = demand_.tasks.emplace_back(Demand::Task{id});
    std::set<std::string> openDims;
    for (const ValueId input : dependencies(model_, node)) {
      if (const NodeId producer = model_.value(input).producer; producer && taskOf_[producer.index] >= 0)
        task.needs.push_back(taskOf_[producer.index]);
      openDims.insert(openDims_[input.index].begin(), openDims_[input.index].end());
    }
    const std::vector<ValueId> held = demand_.heldInputsOf(model_, node);
    for (const ValueId input : held) {
      if (storageOf(input) >= 0) task.reads.push_back(storageOf(input));
    }
    if (keepsItsTurn(op)) {
      if (lastInTurn_ >= 0) task.needs.push_back(lastInTurn_);
      lastInTurn_ = index;
    }
    sortUnique(task.needs);
    sortUnique(task.reads);
    for (const int storage : task.reads) demand_.storages[storage].readers.push_back(index);
    if (node.is("Constant")) return;
    if (const auto within = demand_.sourcesOf.find(node.output(0)); within != demand_.sourcesOf.end()) {
      within->second = held;
      openDims_[node.output(0).index] = openDims;
      return;
    }

    for (const ValueId output : node.outputs) {
      if (!output) continue;
      if (options_.views && op.isA(classes::kReshaping) && output == node.output(0) &&
          hasSizeOf(node.input(0), output)) {
        demand_.storageOf[output.index] = storageOf(node.input(0));
        openDims_[output.index] = openDims;
      } else {
        addTensor(output, openDims);
        if (storageOf(output) >= 0) task.creates.push_back(storageOf(output));
      }
    }
    if (options_.inPlace && op.definition && node.output(0) && storageOf(node.output(0)) >= 0)
      task.overwritable = overwritableInputs(node, op.definition->inPlaceInputs);
    if (options_.inPlace && op.definition && op.definition->convertsInPlace) allowConverting(node, task);
  }

  /// Its subgraphs never run at the same time, so they share their bytes.
  void addSubgraphs(NodeId id, const Progress& progress) {
    std::vector<GraphId> graphs = model_.node(id).subgraphs();
    std::erase_if(graphs, [this](GraphId graph) { return !facts_.mayRun(graph); });
    if (graphs.empty() || !operatorOf(model_, model_.node(id)).definition) return;
    Demand::Task& task = demand_.tasks.back();
    Demand::Storage block{0, options_.alignment, taskOf_[id.index]};
    for (std::size_t index = 0; index < graphs.size(); ++index) {
      const Plan plan = planSubgraph(model_, graphs[index], facts_, options_, progress);
      block.bytes = std::max(block.bytes, plan.arenaBytes());
      for (const Buffer& buffer : plan.buffers) block.alignment = std::max(block.alignment, buffer.alignment);
      const auto shareAt = [&](double step) {
        return (static_cast<double>(index) + step / static_cast<double>(plan.order.size())) /
               static_cast<double>(graphs.size());
      };
      for (PlannedTensor tensor : plan.tensors) {
        const auto [from, until] =
            tensor.inside ? std::pair(tensor.inside->from, tensor.inside->until) : std::pair(0.0, 1.0);
        tensor.offsetInBuffer = plan.offsetOf(tensor);
        tensor.inside = {shareAt(static_cast<double>(tensor.first) + from),
                         shareAt(static_cast<double>(tensor.last) + until)};
        task.inner.push_back(std::move(tensor));
      }
    }
    if (task.inner.empty()) return;
    task.creates.push_back(static_cast<int>(demand_.storages.size()));
    demand_.storages.push_back(std::move(block));
  }

  void addOutput(ValueId id) {
    if (storageOf(id) >= 0) demand_.storages[storageOf(id)].isKept = true;
  }

 private:
  int storageOf(ValueId id) const { return id ? demand_.storageOf[id.index] : -1; }

  bool hasSizeOf(ValueId input, ValueId output) const {
    const Facts& from = facts_.of(input);
    const Facts& to = facts_.of(output);
    return storageOf(input) >= 0 && bitsOf(from.type) == bitsOf(to.type) && to.byteSize() &&
           product(*from.shape) == product(*to.shape);
  }

  void allowConverting(const Node& node, Demand::Task& task) {
    const int input = storageOf(node.input(0));
    const int output = storageOf(node.output(0));
    const auto isSameStorage = [&](ValueId other) { return storageOf(other) == input; };
    if (input < 0 || output < 0 || std::ranges::count_if(node.inputs, isSameStorage) > 1) return;
    const std::int64_t growth = *facts_.of(node.output(0)).byteSize() - *facts_.of(node.input(0)).byteSize();
    Demand::Storage& source = demand_.storages[input];
    const std::int64_t offset = growth > 0 ? roundUp(growth, source.alignment) : 0;
    // A tensor that is all padding gains nothing.
    if (growth > 0 &&
        (offset >= demand_.storages[output].bytes || demand_.storages[output].bytes == source.bytes))
      return;
    source.offsetInWider = std::max(source.offsetInWider, offset);
    task.overwritable = {input};
  }

  std::vector<int> overwritableInputs(const Node& node, int leadingInputs) const {
    std::vector<int> storages;
    const auto rest = node.inputs.begin() + std::min<std::ptrdiff_t>(leadingInputs, std::ssize(node.inputs));
    for (auto input = node.inputs.begin(); input != rest; ++input) {
      const auto isSameStorage = [&](ValueId other) { return storageOf(other) == storageOf(*input); };
      if (hasSizeOf(*input, node.output(0)) && std::none_of(rest, node.inputs.end(), isSameStorage))
        storages.push_back(storageOf(*input));
    }
    return storages;
  }

  /// `openDims` are the unbound dimensions of whatever it is computed from.
  void addTensor(ValueId id, std::set<std::string> openDims) {
    const Facts& facts = facts_.of(id);
    const Value& value = model_.value(id);
    std::set<std::string> ownDims;
    for (const Dim& size : facts.shape.value_or(Dims())) ownDims.merge(size.names());
    const bool isShapeKnown = facts.shape && std::ranges::all_of(*facts.shape, &Dim::isKnown);
    if (!value.producer && !facts.shape) ownDims.insert(value.name);
    openDims.insert(ownDims.begin(), ownDims.end());
    openDims_[id.index] = openDims;

    if (bitsOf(facts.type) > 0 && facts.byteSize()) {
      demand_.storageOf[id.index] = static_cast<int>(demand_.storages.size());
      demand_.storages.push_back({roundUp(*facts.byteSize(), options_.alignment),
                                  std::max<std::int64_t>(options_.alignment, bitsOf(facts.type) / 8),
                                  value.producer ? taskOf_[value.producer.index] : -1});
      return;
    }
    const bool isSized = facts.type != ElementType::String && (value.producer || bitsOf(facts.type) > 0);
    const std::set<std::string>& dims = isShapeKnown ? ownDims : openDims;
    UnplannedTensor& entry = demand_.unplanned.emplace_back(UnplannedTensor{value.name, id});
    if (isSized) entry.dimsToBind.assign(dims.begin(), dims.end());
    entry.reason = reasonFor(entry, isShapeKnown);
  }

  std::string reasonFor(const UnplannedTensor& tensor, bool isShapeKnown) const {
    const NodeId producer = model_.value(tensor.value).producer;
    if (facts_.of(tensor.value).type == ElementType::String) return "strings have no fixed size";
    if (facts_.contradictions().contains(producer)) return facts_.contradictions().at(producer);
    if (producer && operatorOf(model_, model_.node(producer)).isA(classes::kUnknown))
      return model_.node(producer).opType + " is not a known operator";
    if (!tensor.dimsToBind.empty()) return "bind " + join(tensor.dimsToBind, ", ");
    if (isShapeKnown && bitsOf(facts_.of(tensor.value).type) > 0) return "its size does not fit in 64 bits";
    return "its size is known only when the model runs";
  }

  Demand& demand_;
  const Model& model_;
  const FactTable& facts_;
  const PlanOptions& options_;
  std::vector<int> taskOf_;
  std::vector<std::set<std::string>> openDims_;
  int lastInTurn_ = -1;
};

}  // namespace

Demand::Demand(const Model& model, const FactTable& facts, const PlanOptions& options,
               const Progress& progress, GraphId of)
    : graph(of) {
  if (options.runsIntegers && graph == Model::kMainGraph)
    withinIntegerSteps = valuesWithinIntegerSteps(model, facts);
  for (const ValueId id : withinIntegerSteps) sourcesOf[id] = {};
  DemandBuilder builder(*this, model, facts, options);
  // A subgraph's inputs are where the node that runs it has them.
  for (const Port& input : graph == Model::kMainGraph ? model.graph().inputs : std::vector<Port>())
    builder.addInput(input.value);
  for (const NodeId id : sortedNodes(model, graph)) {
    progress.throwIfCancelled();
    builder.addNode(id);
    builder.addSubgraphs(id, progress);
  }
  for (const Port& output : model.graph(graph).outputs) builder.addOutput(output.value);
  // Once the total is known to fit, no other sum of sizes needs a check.
  std::int64_t total = 0;
  for (const Storage& storage : storages) total = checkedAdd(total, storage.bytes);
}

std::vector<ValueId> Demand::heldInputsOf(const Model& model, const Node& node) const {
  std::vector<ValueId> held;
  for (const ValueId input : dependencies(model, node)) {
    const auto within = sourcesOf.find(input);
    if (within == sourcesOf.end()) held.push_back(input);
    if (within != sourcesOf.end()) held.insert(held.end(), within->second.begin(), within->second.end());
  }
  return held;
}

Lifetimes::Lifetimes(const Demand& demand, const TaskOrder& order)
    : last(demand.storages.size()),
      overwrites(last.size(), -1),
      liveBytes(std::max<std::size_t>(order.size(), 1) + 1) {
  const int lastStep = static_cast<int>(liveBytes.size()) - 2;
  std::vector<int> first(last.size());
  for (int step = 0; step < std::ssize(order); ++step) {
    const Demand::Task& task = demand.tasks[order[step]];
    for (const int storage : task.creates) first[storage] = last[storage] = step;
    for (const int storage : task.reads) last[storage] = step;
  }
  for (int step = 0; step < std::ssize(order); ++step) {
    const Demand::Task& task = demand.tasks[order[step]];
    const auto ending = std::ranges::find_if(task.overwritable, [&](int storage) {
      return last[storage] == step && !demand.storages[storage].isKept &&
             // Otherwise a chain of conversions would creep through the arena.
             (overwrites[storage] < 0 ||
              demand.storages[storage].bytes >= demand.storages[task.creates.front()].bytes);
    });
    if (ending != task.overwritable.end()) overwrites[task.creates.front()] = *ending;
  }
  for (std::size_t storage = 0; storage < last.size(); ++storage) {
    if (demand.storages[storage].isKept) last[storage] = lastStep;
    liveBytes[first[storage] + (overwrites[storage] >= 0 ? 1 : 0)] += demand.storages[storage].bytes;
    if (overwrites[storage] >= 0) {
      const Demand::Storage& source = demand.storages[overwrites[storage]];
      const std::int64_t more = sharedBytes(source, demand.storages[storage]) - source.bytes;
      liveBytes[first[storage]] += more;
      liveBytes[first[storage] + 1] -= more;
    }
    liveBytes[last[storage] + 1] -= demand.storages[storage].bytes;
  }
  liveBytes.pop_back();
  std::partial_sum(liveBytes.begin(), liveBytes.end(), liveBytes.begin());
  peak = std::ranges::max(liveBytes);
}

Plan layOut(const Model& model, const FactTable& facts, const Demand& demand, const TaskOrder& order) {
  const Lifetimes lifetimes(demand, order);
  Plan plan{.unplanned = demand.unplanned, .withinIntegerSteps = demand.withinIntegerSteps};
  std::vector<std::optional<std::size_t>> bufferOf(demand.storages.size());
  std::vector<std::optional<std::size_t>> tensorOf(model.valueIdCount());
  const auto write = [&](ValueId id, std::int64_t step) {
    const int storage = id ? demand.storageOf[id.index] : -1;
    if (storage < 0) return;
    Sharing sharing = bufferOf[storage] ? Sharing::View : Sharing::None;
    if (!bufferOf[storage] && lifetimes.overwrites[storage] >= 0) {
      sharing = Sharing::InPlace;
      bufferOf[storage] = bufferOf[lifetimes.overwrites[storage]];
      const Demand::Storage& source = demand.storages[lifetimes.overwrites[storage]];
      if (source.bytes != demand.storages[storage].bytes)
        convertInPlace(plan, *bufferOf[storage], step, source, demand.storages[storage]);
    } else if (!bufferOf[storage]) {
      bufferOf[storage] = plan.buffers.size();
      plan.buffers.push_back(
          {step, step, demand.storages[storage].bytes, demand.storages[storage].alignment});
    }
    Buffer& buffer = plan.buffers[*bufferOf[storage]];
    buffer.upper = std::max<std::int64_t>(buffer.upper, lifetimes.last[storage] + 1);
    const Value& value = model.value(id);
    const bool lastsToEnd = demand.storages[storage].isKept && (value.isInput || !value.outputOf.empty());
    const Facts& known = facts.of(id);
    tensorOf[id.index] = plan.tensors.size();
    plan.tensors.push_back({value.name, id, known.type, *toNumbers(*known.shape), *known.byteSize(), step,
                            lastsToEnd ? lifetimes.last[storage] : step, *bufferOf[storage], sharing,
                            known.isDeclared});
  };
  for (const Port& input : model.graph(demand.graph).inputs) write(input.value, 0);
  for (const int task : order) {
    const std::int64_t step = std::ssize(plan.order);
    const Node& node = model.node(plan.order.emplace_back(demand.tasks[task].node));
    for (const ValueId input : demand.heldInputsOf(model, node)) {
      if (const auto tensor = tensorOf[input.index])
        plan.tensors[*tensor].last = std::max(plan.tensors[*tensor].last, step);
    }
    for (const ValueId output : node.outputs) write(output, step);
    if (demand.tasks[task].inner.empty()) continue;
    for (PlannedTensor tensor : demand.tasks[task].inner) {
      tensor.first = tensor.last = step;
      tensor.buffer = plan.buffers.size();
      plan.tensors.push_back(std::move(tensor));
    }
    const Demand::Storage& block = demand.storages[demand.tasks[task].creates.back()];
    plan.buffers.push_back({step, step + 1, block.bytes, block.alignment});
  }
  for (Buffer& buffer : plan.buffers) {
    for (Extent& gap : buffer.gaps) gap.upper = std::min(gap.upper, buffer.upper);
    std::erase_if(buffer.gaps, [](const Extent& gap) { return gap.lower >= gap.upper; });
  }
  return plan;
}

}  // namespace gw
