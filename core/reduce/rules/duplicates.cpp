#include <algorithm>
#include <unordered_map>

#include "core/reduce/rewriter.h"
#include "core/reduce/rules/standard_sets.h"

namespace gw {
namespace {

std::size_t mixed(std::size_t hash, std::size_t more) {
  return (hash ^ more) * 0x100000001B3U + (hash >> 29U);
}

/// Reads only both ends of a large tensor, so that mapped weights stay on disk unless they look alike.
std::size_t hashOf(const Tensor& tensor) {
  constexpr std::size_t kSampled = 256;
  const std::string_view bytes = tensor.bytes();
  const std::size_t sampled = std::min(bytes.size(), kSampled);
  const std::hash<std::string_view> hashBytes;
  return mixed(mixed(tensor.count(), hashBytes(bytes.substr(0, sampled))),
               hashBytes(bytes.substr(bytes.size() - sampled)));
}

/// Finds an earlier item that matches, or else remembers this one. Entries go stale as the graph changes, so
/// `matches` has to check everything again.
template <class Id>
class Lookalikes {
 public:
  template <class IsGone, class Matches>
  Id findOrRemember(std::size_t hash, Id id, const IsGone& isGone, const Matches& matches) {
    std::vector<Id>& seen = byHash_[hash];
    std::erase_if(seen, isGone);
    const auto self = std::ranges::find(seen, id);
    const auto twin =
        std::find_if(seen.begin(), seen.end(), [&](Id other) { return other != id && matches(other); });
    if (twin != seen.end()) return *twin;
    if (self == seen.end()) seen.push_back(id);
    return {};
  }

 private:
  std::unordered_map<std::size_t, std::vector<Id>> byHash_;
};

class DuplicateWeights {
 public:
  Outcome operator()(Rewriter& graph, ValueId id) {
    const Tensor* tensor = graph.constant(id);
    const Value& weight = graph.value(id);
    if (!tensor || weight.uses.empty() || !weight.outputOf.empty() || weight.pinned)
      return Outcome::noMatch();
    const ValueId twin = seen_.findOrRemember(
        mixed(hashOf(*tensor), weight.graph.index), id, [&](ValueId other) { return !graph.constant(other); },
        [&](ValueId other) {
          return graph.value(other).graph == weight.graph && *graph.constant(other) == *tensor;
        });
    if (!twin) return Outcome::noMatch();
    graph.replaceUses(id, twin);
    return Outcome::applied();
  }

 private:
  Lookalikes<ValueId> seen_;
};

class DuplicateNodes {
 public:
  Outcome operator()(Rewriter& graph, NodeId id) {
    const Node& node = graph.node(id);
    const BoundOperator op = graph.operatorOf(id);
    if (!op.definition || op.isA(classes::kControlFlow) || node.is("Constant")) return Outcome::noMatch();
    const bool commutes = op.isA(classes::kCommutative);
    const NodeId twin = seen_.findOrRemember(
        hashOf(node, commutes), id, [&](NodeId other) { return !graph.node(other).present; },
        [&](NodeId other) { return computeTheSame(node, graph.node(other), commutes); });
    if (!twin) return Outcome::noMatch();
    if (op.isA(classes::kRandom)) return Outcome::declined("its twin draws other random values");
    for (std::size_t index = 0; index < node.outputs.size(); ++index) {
      if (!node.outputs[index]) continue;
      const ValueId same = graph.node(twin).outputs[index];
      if (auto obstacle = graph.obstacleToReplacing(node.outputs[index], same))
        return Outcome::declined(std::move(*obstacle));
      graph.replaceUses(node.outputs[index], same);
    }
    graph.remove(id);
    graph.creditTo(twin);
    return Outcome::applied();
  }

 private:
  static std::size_t hashOf(const Node& node, bool commutes) {
    std::size_t ofInputs = 0;
    for (const ValueId input : node.inputs)
      ofInputs = commutes ? ofInputs + mixed(1, input.index) : mixed(ofInputs, input.index);
    return mixed(mixed(std::hash<std::string>()(node.opType), node.graph.index), ofInputs);
  }

  static bool computeTheSame(const Node& a, const Node& b, bool commutes) {
    const auto hasSameInB = [&](const Attribute& attribute) {
      const Attribute* other = b.findAttribute(attribute.name);
      return other && attribute.hasSameContent(*other);
    };
    const auto bothOrNeither = [](ValueId x, ValueId y) { return !x == !y; };
    return a.graph == b.graph && a.opType == b.opType &&
           (commutes ? std::ranges::is_permutation(a.inputs, b.inputs) : a.inputs == b.inputs) &&
           std::ranges::equal(a.outputs, b.outputs, bothOrNeither) &&
           a.attributes.size() == b.attributes.size() && std::ranges::all_of(a.attributes, hasSameInB);
  }

  Lookalikes<NodeId> seen_;
};

}  // namespace

OptimizerSet duplicateSet() {
  return OptimizerSet("Duplicates")
      .declareFactory(
          {.name = "duplicate-nodes",
           .title = "Merge duplicate nodes",
           .description =
               "Keeps one of two nodes that apply the same deterministic operator to the same inputs.",
           .appliesTo = {"Operator"}},
          [](const ReduceOptions&) { return DuplicateNodes(); })
      .declareFactory({.name = "duplicate-weights",
                       .title = "Merge duplicate weights",
                       .description = "Keeps one of two initializers that are equal bit for bit.",
                       .appliesTo = {"Weight"},
                       .isBookkeeping = true},
                      [](const ReduceOptions&) { return DuplicateWeights(); });
}

}  // namespace gw
