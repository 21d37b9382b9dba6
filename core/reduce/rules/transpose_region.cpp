#include "core/reduce/rules/transpose_region.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/axis_order.h"
#include "core/reduce/rules/operands.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

constexpr std::size_t kMostNodes = 256;

class Region {
 public:
  Region(Rewriter& graph, NodeId exit, Ints permutation)
      : graph_(graph),
        exit_(exit),
        scope_(graph.node(exit).graph),
        forward_(std::move(permutation)),
        backward_(inverseOf(forward_)),
        rank_(std::ssize(forward_)) {}

  /// False if there is no region, or too large a one.
  bool find() {
    std::vector<NodeId> pending;
    const auto consider = [&](NodeId id) {
      if (id && !nodes_.contains(id) && worksInAnyLayout(id)) pending.push_back(*nodes_.insert(id).first);
    };
    consider(graph_.value(graph_.node(exit_).input(0)).producer);
    while (!pending.empty() && nodes_.size() <= kMostNodes) {
      const Node& node = graph_.node(pending.back());
      pending.pop_back();
      for (const ValueId input : tensorInputs(node)) consider(graph_.value(input).producer);
      for (const ValueId output : node.outputs) {
        for (const Use use : graph_.value(output).uses) consider(use.node);
      }
    }
    return !nodes_.empty() && pending.empty();
  }

  bool isWorthTurning() {
    std::set<ValueId> entries;
    for (const NodeId id : nodes_) {
      for (const ValueId input : tensorInputs(graph_.node(id))) {
        if (!isInside(input)) entries.insert(input);
      }
      for (const ValueId output : graph_.node(id).outputs) weighExit(output);
    }
    if (!std::ranges::all_of(entries, [&](ValueId entry) { return weighEntry(entry); }) ||
        added_.size() >= removed_.size())
      return false;
    return added_.empty() || totalSize(removed_).isAtLeast(totalSize(added_));
  }

  Outcome turn() {
    const std::vector<NodeId> order = inOrder();
    std::vector<ValueId> results;
    for (const NodeId id : order) {
      Node node = turned(id);
      for (ValueId& output : node.outputs) {
        results.push_back(output);
        output = turnedValues_[output] = graph_.addValue(scope_, graph_.value(output).name + "_transposed");
      }
      graph_.replace(id, std::move(node));
    }
    for (const ValueId result : results) leave(result);
    for (const NodeId id : order) graph_.removeOrphansOf(id);
    return Outcome::applied();
  }

 private:
  static bool convertsIntegers(const Node& node) {
    return node.is("QuantizeLinear") || node.is("DequantizeLinear");
  }

  /// Without the parameters of a Split, a Pad or a quantization, and without what is absent.
  static std::vector<ValueId> tensorInputs(const Node& node) {
    std::vector<ValueId> inputs = node.is("Split") || node.is("Pad") || convertsIntegers(node)
                                      ? std::vector{node.input(0)}
                                      : node.inputs;
    std::erase(inputs, ValueId());
    return inputs;
  }

  bool worksInAnyLayout(NodeId id) const {
    const Node& node = graph_.node(id);
    const auto hasFullRank = [&](ValueId output) { return graph_.rankOf(output) == rank_; };
    if (node.graph != scope_ || !graph_.isValid(id, classes::kOperator) ||
        !std::ranges::all_of(node.outputs, hasFullRank))
      return false;
    if (node.is("Pad")) return toNumbers(padsOf(graph_.call(id), rank_)).has_value();
    if (convertsIntegers(node))
      return isSingleElement(node.input(1)) && !graph_.attributesOf(node).flag("block_size") &&
             !graph_.constant(node.input(0));
    const BoundOperator op = graph_.operatorOf(id);
    return node.is("Concat") || node.is("Split") ||
           (op.isA(classes::kElementwise) && !op.isA(classes::kRandom) && !node.is("CastLike"));
  }

  bool isInside(ValueId id) const { return nodes_.contains(graph_.value(id).producer); }

  /// Null unless it is a Transpose of this graph.
  std::optional<Ints> permutationAt(NodeId id) const {
    if (!id || !graph_.node(id).is("Transpose") || graph_.node(id).graph != scope_ ||
        !graph_.node(id).output(0) || !graph_.isValid(id, classes::kOperator))
      return std::nullopt;
    return permutationOf(graph_.node(id), rank_);
  }

  bool isSingleElement(ValueId id) const { return graph_.shapeOf(id) && product(*graph_.shapeOf(id)).is(1); }

  bool weighEntry(ValueId id) {
    if (isSingleElement(id)) return true;
    if (const Tensor* constant = graph_.constant(id))
      return isNumeric(constant->type()) && bitsOf(constant->type()) >= 8 &&
             (graph_.isReadOnlyBy(id, nodes_) || constant->byteSize() <= graph_.options().foldLimitBytes);
    // A Transpose after a DequantizeLinear would hide that a weight is quantized.
    if (graph_.rankOf(id) != rank_ || graph_.producer(id, classes::kQuantization)) return false;
    const std::optional<Ints> before = permutationAt(graph_.value(id).producer);
    // One that is also an exit would have to be rewritten from both sides.
    if (before && isInside(graph_.node(graph_.value(id).producer).input(0))) return false;
    const bool cancels = before && *before == backward_;
    const bool goes = before && graph_.isReadOnlyBy(id, nodes_);
    if (cancels && goes) removed_.push_back(id);
    if (!cancels && !goes) added_.push_back(id);
    return true;
  }

  void weighExit(ValueId id) {
    const Value& value = graph_.value(id);
    bool isNeededAsItIs = !value.outputOf.empty() || value.pinned;
    for (const Use use : value.uses) {
      const std::optional<Ints> after = permutationAt(use.node);
      if (after == forward_) removed_.push_back(id);
      isNeededAsItIs = isNeededAsItIs || (!after && !nodes_.contains(use.node));
    }
    if (isNeededAsItIs) added_.push_back(id);
  }

  Dim totalSize(const std::vector<ValueId>& values) const {
    Dim total = 0;
    for (const ValueId id : values) total = total + product(*graph_.shapeOf(id));
    return total;
  }

  std::vector<NodeId> inOrder() const {
    std::vector<NodeId> order;
    std::set<NodeId> waiting = nodes_;
    const auto isAwaited = [&](ValueId input) {
      return input && waiting.contains(graph_.value(input).producer);
    };
    while (!waiting.empty()) {
      for (auto next = waiting.begin(); next != waiting.end();) {
        const bool isReady = std::ranges::none_of(graph_.node(*next).inputs, isAwaited);
        if (isReady) order.push_back(*next);
        next = isReady ? waiting.erase(next) : std::next(next);
      }
    }
    return order;
  }

  ValueId enter(ValueId id) {
    if (isSingleElement(id)) return id;
    if (const Tensor* constant = graph_.constant(id)) {
      Shape shape = constant->shape();
      shape.insert(shape.begin(), rank_ - constant->rank(), 1);
      return graph_.addWeight(scope_, graph_.value(id).name + "_transposed",
                              transposed(constant->reshaped(shape), forward_));
    }
    const NodeId producer = graph_.value(id).producer;
    const std::optional<Ints> before = permutationAt(producer);
    const ValueId source = before ? graph_.node(producer).input(0) : id;
    if (before == backward_) return source;
    Replacement replacement(graph_, exit_);
    return replacement.add("Transpose", {source},
                           {{"perm", before ? permuted(*before, forward_) : forward_}});
  }

  Node turned(NodeId id) {
    Node node = graph_.node(id);
    if (node.is("Pad")) {
      const Ints pads = *toNumbers(padsOf(graph_.call(id), rank_));
      Ints moved = permuted(pads, forward_);
      for (const std::int64_t axis : forward_) moved.push_back(pads[axis + rank_]);
      node.inputs.resize(std::min<std::size_t>(node.inputs.size(), 3));
      Replacement(graph_, id).setList(node, kPads, moved);
    }
    if (node.is("Concat") || node.is("Split"))
      node.setAttribute("axis", backward_[normalizeAxis(graph_.attributesOf(node).integer("axis"), rank_)]);
    for (const ValueId input : tensorInputs(graph_.node(id))) {
      if (!turnedValues_.contains(input)) turnedValues_[input] = enter(input);
      std::ranges::replace(node.inputs, input, turnedValues_[input]);
    }
    return node;
  }

  /// Serves those outside the region that read one of its old results.
  void leave(ValueId old) {
    const ValueId now = turnedValues_.at(old);
    for (const Use use : std::vector(graph_.value(old).uses)) {
      const std::optional<Ints> after = permutationAt(use.node);
      if (!after) continue;
      Replacement replacement(graph_, use.node);
      if (after == forward_) {
        bypass(graph_, use.node, now);
      } else {
        replacement.finish(replacement.draft("Transpose", {now}, {{"perm", permuted(backward_, *after)}}));
      }
    }
    if (!graph_.value(old).isUsed()) return;
    Node back = Replacement(graph_, exit_).draft("Transpose", {now}, {{"perm", backward_}});
    back.outputs = {old};
    graph_.addNode(std::move(back));
  }

  Rewriter& graph_;
  NodeId exit_;
  GraphId scope_;
  Ints forward_;
  Ints backward_;
  std::int64_t rank_;
  std::set<NodeId> nodes_;
  /// The tensors that would be transposed, and those that no longer would.
  std::vector<ValueId> added_;
  std::vector<ValueId> removed_;
  std::map<ValueId, ValueId> turnedValues_;
};

}  // namespace

Outcome sinkTransposes(Rewriter& graph, NodeId id) {
  const std::optional<std::int64_t> rank = graph.rankOf(graph.node(id).input(0));
  if (!rank) return Outcome::noMatch();
  Ints permutation = *permutationOf(graph.node(id), rank);
  if (std::ranges::is_sorted(permutation)) return Outcome::noMatch();
  Region region(graph, id, std::move(permutation));
  return region.find() && region.isWorthTurning() ? region.turn() : Outcome::noMatch();
}

}  // namespace gw
