#include "core/run/inner_values.h"

#include <cmath>

#include "core/graph/traversal.h"
#include "core/run/difference.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

struct SeenEnough : std::exception {};

/// Shows each result until `look` returns true.
void runUntil(const Model& model, const NamedTensors& inputs, RunOptions options,
              const std::function<bool(ValueId, const Tensor&)>& look) {
  options.afterNode = [&](NodeId id, const std::vector<Tensor>& results, double /*seconds*/) {
    const std::vector<ValueId>& outputs = model.node(id).outputs;
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      if (outputs[index] && look(outputs[index], results[index])) throw SeenEnough();
    }
  };
  try {
    Executor(model).run(inputs, options);
  } catch (const SeenEnough&) {
    return;
  }
}

}  // namespace

Tensor valuesOf(const Model& model, ValueId tensor, const NamedTensors& inputs, const RunOptions& options) {
  const Value& value = model.value(tensor);
  if (value.isInput && value.graph == Model::kMainGraph && inputs.contains(value.name))
    return inputs.at(value.name);
  if (value.weight) return value.weight->tensor;
  if (value.graph != Model::kMainGraph)
    fail("it is inside a subgraph or a function, which may run any number of times");
  std::optional<Tensor> found;
  runUntil(model, inputs, options, [&](ValueId id, const Tensor& result) {
    if (id == tensor) found = result;
    return found.has_value();
  });
  if (!found) fail("no output needs it, so it is not computed");
  return *found;
}

NodeId firstNaN(const Model& model, const NamedTensors& inputs, const RunOptions& options) {
  NodeId found;
  runUntil(model, inputs, options, [&](ValueId id, const Tensor& result) {
    if (isFloating(result.type()) &&
        std::ranges::any_of(toVector<float>(result), [](float number) { return std::isnan(number); }))
      found = model.value(id).producer;
    return static_cast<bool>(found);
  });
  return found;
}

Counterparts::Counterparts(const Model& from, const Model& to) : from_(from), to_(to) {
  for (const ValueId id : to.graph().values) {
    if (to.value(id).isDefined()) byName_.emplace(to.value(id).name, id);
  }
}

ValueId Counterparts::of(ValueId id) const {
  if (from_.value(id).graph != Model::kMainGraph) return {};
  if (const auto namesake = byName_.find(from_.value(id).name); namesake != byName_.end())
    return namesake->second;
  return to_.has(id) && to_.value(id).isDefined() && to_.value(id).graph == Model::kMainGraph ? id
                                                                                              : ValueId();
}

Departures measureDepartures(const Model& expected, const Model& actual, const NamedTensors& expectedInputs,
                             const NamedTensors& actualInputs, const RunOptions& options,
                             std::int64_t mostBytes) {
  const Counterparts counterparts(expected, actual);
  Departures departures;
  std::set<ValueId> done;
  for (bool hasMore = true; hasMore;) {
    hasMore = false;
    std::unordered_map<ValueId, std::pair<NodeId, Tensor>> kept;
    std::int64_t bytes = 0;
    runUntil(expected, expectedInputs, options, [&](ValueId id, const Tensor& result) {
      const ValueId twin = counterparts.of(id);
      if (!twin || !isNumeric(result.type()) || !done.insert(id).second) return false;
      kept[twin] = {expected.value(id).producer, result};
      return hasMore = (bytes += result.byteSize()) >= mostBytes;
    });
    runUntil(actual, actualInputs, options, [&](ValueId id, const Tensor& result) {
      const auto twin = kept.extract(id);
      // Another tool may have kept a name and changed the layout, which says nothing of the values.
      if (twin && (twin.mapped().second.shape() == result.shape() || !actual.value(id).outputOf.empty())) {
        const double relative = differenceOf(twin.mapped().second, result, 0).relative;
        for (double* worst :
             {&departures.expected[twin.mapped().first], &departures.actual[actual.value(id).producer]})
          *worst = std::max(*worst, relative);
      }
      return kept.empty();
    });
  }
  std::ranges::copy_if(sortedNodes(actual), std::back_inserter(departures.order),
                       [&](NodeId id) { return departures.actual.contains(id); });
  return departures;
}

}  // namespace gw
