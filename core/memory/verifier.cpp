#include "core/memory/verifier.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/base/error.h"
#include "core/graph/traversal.h"
#include "core/ops/registry.h"

namespace gw {
namespace {

/// Ranges of bytes that do not overlap, each with an owner.
class Owners {
 public:
  /// Gives up whatever was there, and returns the former owners.
  std::vector<std::size_t> take(std::int64_t low, std::int64_t high, std::size_t owner) {
    std::vector<std::size_t> former;
    auto range = byEnd_.upper_bound(low);
    for (; range != byEnd_.end() && range->second.first < high; range = byEnd_.erase(range))
      former.push_back(range->second.second);
    byEnd_[high] = {low, owner};
    return former;
  }

  std::optional<std::size_t> ownerOf(std::int64_t low, std::int64_t high) const {
    const auto range = byEnd_.find(high);
    return range != byEnd_.end() && range->second.first == low ? std::optional(range->second.second)
                                                               : std::nullopt;
  }

  void release(std::int64_t high) { byEnd_.erase(high); }

 private:
  std::map<std::int64_t, std::pair<std::int64_t, std::size_t>> byEnd_;
};

const std::string& nameOfBuffer(const Plan& plan, std::size_t buffer) {
  return std::ranges::find(plan.tensors, buffer, &PlannedTensor::buffer)->name;
}

void checkPacking(const Plan& plan) {
  struct Event {
    std::int64_t time;
    bool starts;
    std::size_t buffer;
    std::int64_t low;
    std::int64_t high;

    auto operator<=>(const Event&) const = default;
  };
  std::vector<Event> events;
  for (std::size_t index = 0; index < plan.buffers.size(); ++index) {
    const Buffer& buffer = plan.buffers[index];
    const std::int64_t offset = plan.packing.offsets.at(index);
    if (offset < 0 || offset + buffer.size > plan.arenaBytes())
      fail("'{}' lies outside the arena", nameOfBuffer(plan, index));
    if (offset % buffer.alignment != 0)
      fail("the offset of '{}' is no multiple of {}", nameOfBuffer(plan, index), buffer.alignment);
    if (buffer.pinnedOffset.value_or(offset) != offset)
      fail("'{}' has left its pinned offset", nameOfBuffer(plan, index));
    for (const Extent& extent : buffer.extents()) {
      events.push_back({extent.lower, true, index, offset + extent.low, offset + extent.high});
      events.push_back({extent.upper, false, index, offset + extent.low, offset + extent.high});
    }
  }
  std::ranges::sort(events);
  Owners owners;
  for (const Event& event : events) {
    if (!event.starts) {
      owners.release(event.high);
    } else if (const std::vector<std::size_t> hit = owners.take(event.low, event.high, event.buffer);
               !hit.empty()) {
      fail("'{}' and '{}' share bytes at step {}", nameOfBuffer(plan, hit.front()),
           nameOfBuffer(plan, event.buffer), event.time);
    }
  }
}

class Replay {
 public:
  Replay(const Plan& plan, const Model& model, const FactTable& facts, GraphId graph)
      : graph_(graph),
        plan_(plan),
        model_(model),
        facts_(facts),
        tensorOf_(model.valueIdCount()),
        contentOf_(model.valueIdCount()) {
    for (const PlannedTensor& tensor : plan.tensors) tensorOf_.at(tensor.value.index) = &tensor;
    for (const UnplannedTensor& tensor : plan.unplanned) unplanned_.insert(tensor.value);
    unheld_.insert(plan.withinIntegerSteps.begin(), plan.withinIntegerSteps.end());
  }

  void run() {
    const std::vector<NodeId> nodes = sortedNodes(model_, graph_);
    if (std::unordered_set(plan_.order.begin(), plan_.order.end()) !=
            std::unordered_set(nodes.begin(), nodes.end()) ||
        plan_.order.size() != nodes.size()) {
      fail("the order does not list each node once");
    }
    std::vector<ValueId> inputs;
    for (const Port& input : model_.graph().inputs) {
      if (graph_ == Model::kMainGraph && !model_.value(input.value).weight) inputs.push_back(input.value);
    }
    for (const ValueId input : inputs) write(input);
    for (const ValueId input : inputs) read(input);
    for (const NodeId id : plan_.order)
      explainFailure([&] { return model_.describe(id); }, [&] { runNode(model_.node(id)); });
    for (const Port& output : model_.graph(graph_).outputs) read(output.value);
    if (plan_.options.keepsInputs) std::ranges::for_each(inputs, [this](ValueId input) { read(input); });
  }

 private:
  std::pair<std::int64_t, std::int64_t> bytesOf(ValueId id) const {
    const PlannedTensor* tensor = id ? tensorOf_[id.index] : nullptr;
    if (!tensor || tensor->bytes == 0) return {};
    return {plan_.offsetOf(*tensor), plan_.offsetOf(*tensor) + tensor->bytes};
  }

  bool overlap(ValueId a, ValueId b) const {
    return bytesOf(a).first < bytesOf(b).second && bytesOf(b).first < bytesOf(a).second;
  }

  void read(ValueId id) const {
    const Value& value = model_.value(id);
    if (value.producer && value.graph == graph_ && !contentOf_[id.index])
      fail("'{}' is read before it is computed", value.name);
    const auto [low, high] = bytesOf(id);
    if (low < high && owners_.ownerOf(low, high) != contentOf_[id.index])
      fail("'{}' has been overwritten", value.name);
  }

  void write(ValueId id) {
    const std::string& name = model_.value(id).name;
    const PlannedTensor* tensor = tensorOf_[id.index];
    contentOf_[id.index] = id.index;
    if (!tensor && (unplanned_.contains(id) || unheld_.contains(id))) return;
    if (!tensor) fail("'{}' is neither planned nor listed as unplanned", name);
    if (tensor->bytes != facts_.of(id).byteSize()) fail("'{}' has the wrong size", name);
    const auto [low, high] = bytesOf(id);
    if (high > plan_.arenaBytes()) fail("'{}' lies outside the arena", name);
    if (low < high) owners_.take(low, high, id.index);
  }

  void runNode(const Node& node) {
    const BoundOperator op = operatorOf(model_, node);
    std::vector<ValueId> sources = dependencies(model_, node);
    for (std::size_t index = 0; index < sources.size(); ++index) {
      if (unheld_.contains(sources[index]))
        std::ranges::copy(dependencies(model_, model_.node(model_.value(sources[index]).producer)),
                          std::back_inserter(sources));
    }
    // Its subgraphs, whose own plans have been replayed, may write anywhere among their tensors.
    for (const GraphId subgraph : node.subgraphs()) {
      forEachNode(model_, subgraph, [this](NodeId inner) {
        for (const ValueId output : model_.node(inner).outputs) {
          if (const auto [low, high] = bytesOf(output); low < high) owners_.take(low, high, output.index);
        }
      });
    }
    for (const ValueId source : sources) read(source);
    std::vector<ValueId> written;
    for (const ValueId output : node.outputs) {
      if (!output) continue;
      const bool isFirst = output == node.output(0);
      if (node.is("Constant")) {
        contentOf_[output.index] = output.index;
      } else if (isFirst && plan_.options.views && op.isA(classes::kReshaping) &&
                 overlap(output, node.input(0)) && bytesOf(output) == bytesOf(node.input(0))) {
        contentOf_[output.index] = contentOf_[node.input(0).index];
      } else {
        const int allowed =
            isFirst && plan_.options.inPlace && op.definition ? op.definition->inPlaceInputs : 0;
        for (int index = 0; index < std::ssize(sources); ++index) {
          const ValueId source = sources[index];
          const bool converts = isFirst && index == 0 && plan_.options.inPlace && op.definition &&
                                op.definition->convertsInPlace;
          if (converts && staysAhead(source, output)) continue;
          if (overlap(output, source) && (index >= allowed || !isSameLayout(output, source)))
            fail("'{}' is written over its input '{}'", model_.value(output).name, model_.value(source).name);
        }
        write(written.emplace_back(output));
      }
    }
    for (const ValueId output : written) read(output);
  }

  /// Whether, in one pass from the front, no element of the input is written over before it is read.
  bool staysAhead(ValueId input, ValueId output) const {
    return bytesOf(input).first >= bytesOf(output).first && bytesOf(input).second >= bytesOf(output).second;
  }

  bool isSameLayout(ValueId a, ValueId b) const {
    return bytesOf(a) == bytesOf(b) && bitsOf(facts_.of(a).type) == bitsOf(facts_.of(b).type);
  }

  GraphId graph_;
  const Plan& plan_;
  const Model& model_;
  const FactTable& facts_;
  std::vector<const PlannedTensor*> tensorOf_;
  std::unordered_set<ValueId> unplanned_;
  std::unordered_set<ValueId> unheld_;
  /// By value, once it is computed: the value whose elements it has, which differs for a view.
  std::vector<std::optional<std::size_t>> contentOf_;
  Owners owners_;
};

std::optional<std::string> messageOf(const std::function<void()>& check) {
  try {
    check();
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

std::optional<std::string> faultInPacking(const Plan& plan) {
  return messageOf([&] { checkPacking(plan); });
}

std::optional<std::string> faultIn(const Plan& plan, const Model& model, const FactTable& facts,
                                   GraphId graph) {
  return messageOf([&] {
    Replay(plan, model, facts, graph).run();
    checkPacking(plan);
  });
}

}  // namespace gw
