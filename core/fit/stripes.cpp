#include "core/fit/stripes.h"

#include "core/run/cost.h"

namespace gw {

StepChain::StepChain(const Model& of, const FactTable& general, const FactTable& sized,
                     const std::vector<NodeId>& order)
    : model(of), facts(general), steps(layerStepsOf(of, general, order)), held(of.valueIdCount()) {
  const auto measure = [&](ValueId id) {
    held[id.index].bytes = static_cast<double>(sized.of(id).byteSize().value_or(0));
  };
  for (const Port& port : model.graph().inputs) {
    if (!model.value(port.value).weight) measure(port.value);
  }
  for (int index = 0; index < std::ssize(steps); ++index) {
    flops.push_back(flopsOf(model, steps[index].node, sized).value_or(0));
    for (const LayerStep::Operand& operand : steps[index].operands) {
      if (operand.isComputed()) held[operand.held.index].last = index;
      // Floats that others read too must stay, since the node names them.
      if (operand.dequantize) held[model.node(operand.dequantize).output(0).index].last = index;
    }
    for (const ValueId result : steps[index].results) {
      if (!result) continue;
      held[result.index] = {index, index};
      measure(result);
    }
  }
  for (const ValueId id : model.graph().values) {
    if (!model.value(id).outputOf.empty() || model.value(id).pinned)
      held[id.index].last = static_cast<int>(steps.size());
  }
}

Stripes::Stripes(const StepChain& chain, int last, std::int64_t axis, std::int64_t count) {
  struct Wanted {
    /// Nothing once readers disagree, or one needs the whole.
    std::optional<std::int64_t> axis;
    std::vector<Span> spans;
  };
  std::unordered_map<ValueId, Wanted> wanted;
  for (int index = last; index >= 0 && last - index < kDeepest; --index) {
    const LayerStep& step = chain.steps[index];
    if (step.results.size() != 1 || !step.results[0]) return;
    Level level{axis};
    if (index < last) {
      const auto found = wanted.find(step.results[0]);
      if (found == wanted.end() || !found->second.axis || chain.held[step.results[0].index].last > last)
        return;
      level = {.axis = *found->second.axis, .spans = found->second.spans};
    }
    std::optional<std::vector<Reach>> reaches = reachesOf(chain.model, chain.facts, step, level.axis);
    if (!reaches) return;
    level.reaches = std::move(*reaches);
    level.size = level.axis == kSummedAxis ? level.reaches[0].size
                                           : *(*chain.facts.of(step.results[0]).shape)[level.axis].number();
    if (index == last && count > level.size) return;
    for (std::int64_t stripe = 0; index == last && stripe < count; ++stripe)
      level.spans.push_back({level.size * stripe / count, level.size * (stripe + 1) / count});

    for (std::size_t operand = 0; operand < step.operands.size(); ++operand) {
      if (!step.operands[operand].isComputed()) continue;
      const Reach& reach = level.reaches[operand];
      Wanted& own = wanted
                        .try_emplace(step.operands[operand].held,
                                     Wanted{reach.axis, std::vector(count, Span{INT64_MAX, 0})})
                        .first->second;
      if (own.axis != reach.axis) own.axis.reset();
      for (std::int64_t stripe = 0; stripe < count && reach.axis; ++stripe) {
        const Span needed = reach.neededFor(level.spans[stripe]);
        if (needed.length() <= 0) return;
        own.spans[stripe] = {std::min(own.spans[stripe].first, needed.first),
                             std::max(own.spans[stripe].end, needed.end)};
      }
    }
    levels.push_back(std::move(level));
  }
}

}  // namespace gw
