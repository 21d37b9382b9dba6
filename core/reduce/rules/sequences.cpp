#include <algorithm>

#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/standard_sets.h"

namespace gw {
namespace {

/// The item that a SequenceAt takes from a sequence of that length, if it is a constant in range.
std::optional<std::size_t> positionAt(const Rewriter& graph, NodeId id, std::int64_t length) {
  const std::optional<Ints> given = graph.call(id).integers(1);
  if (!given || given->size() != 1 || given->front() < -length || given->front() >= length)
    return std::nullopt;
  return normalizeAxis(given->front(), length);
}

Outcome takeItemDirectly(Rewriter& graph, const Match& match) {
  const std::vector<ValueId>& items = graph.node(match.node("items")).inputs;
  const std::optional<std::size_t> position = positionAt(graph, match.root(), std::ssize(items));
  return position ? bypass(graph, match.root(), items[*position]) : Outcome::noMatch();
}

Outcome concatDirectly(Rewriter& graph, const Match& match) {
  const Node& node = graph.node(match.root());
  if (graph.attributesOf(node).flag("new_axis")) return Outcome::noMatch();
  Replacement replacement(graph, match.root());
  return replacement.finish(replacement.draft("Concat", graph.node(match.node("items")).inputs,
                                              {{"axis", graph.attributesOf(node).integer("axis")}}));
}

std::optional<Ints> partSizesOf(const Call& split, const Dim& total) {
  constexpr std::int64_t kMostParts = 1024;
  if (split.has(1) && !split.shape(1)) return std::nullopt;
  std::optional<Ints> given = split.has(1) ? split.integers(1) : Ints{1};
  if (!given || (split.has(1) && !split.shape(1)->empty())) return given;
  const std::int64_t each = given->front();
  if (!total.number() || each < 1 || *total.number() / each > kMostParts) return std::nullopt;
  Ints sizes(*total.number() / each, each);
  if (*total.number() % each > 0) sizes.push_back(*total.number() % each);
  return sizes;
}

Outcome splitDirectly(Rewriter& graph, const Match& match) {
  const Node& old = graph.node(match.root());
  const Value& sequence = graph.value(match["parts"]);
  const Dims* shape = graph.shapeOf(match["x"]);
  if (!shape) return Outcome::declined("the rank of its input is not known");
  const std::int64_t axis = normalizeAxis(graph.attributesOf(old).integer("axis"), std::ssize(*shape));
  const std::optional<Ints> sizes = partSizesOf(graph.call(match.root()), (*shape)[axis]);
  if (!sizes || sizes->empty()) return Outcome::declined("the sizes of its parts are not fixed");
  const auto takesFixedItem = [&](Use use) {
    const Node& reader = graph.node(use.node);
    return reader.is("SequenceAt") && reader.graph == old.graph &&
           graph.isValid(use.node, classes::kOperator) && positionAt(graph, use.node, std::ssize(*sizes));
  };
  if (!sequence.outputOf.empty() || !std::ranges::all_of(sequence.uses, takesFixedItem))
    return Outcome::declined("its sequence is used for more than taking fixed items");
  // ONNX ignores keepdims when sizes are given, so a node that sets both is left alone.
  const bool dropsAxis = !graph.attributesOf(old).flag("keepdims");
  if (dropsAxis && old.input(1)) return Outcome::noMatch();

  Replacement replacement(graph, match.root());
  Node split = replacement.draft("Split", {match["x"]}, {{"axis", axis}});
  replacement.setList(split, kSplitSizes, *sizes);
  for (std::size_t part = 0; part < sizes->size(); ++part)
    split.outputs.push_back(graph.addValue(old.graph, fmt::format("{}_{}", sequence.name, part)));
  replacement.finish(split);
  for (const Use use : std::vector(sequence.uses)) {
    Replacement item(graph, use.node);
    Node taken = item.draft(dropsAxis ? "Squeeze" : "Identity",
                            {split.outputs[*positionAt(graph, use.node, std::ssize(*sizes))]});
    if (dropsAxis) item.setList(taken, kSqueezeAxes, {axis});
    item.finish(std::move(taken));
  }
  return Outcome::applied();
}

Outcome appendToConstruct(Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  const NodeId construct = graph.producer(node.input(0), "SequenceConstruct");
  if (node.input(2) || (!construct && !graph.producer(node.input(0), "SequenceEmpty")))
    return Outcome::noMatch();
  std::vector<ValueId> items = construct ? graph.node(construct).inputs : std::vector<ValueId>();
  if (items.size() >= kMostSiblings) return Outcome::noMatch();
  items.push_back(node.input(1));
  Replacement replacement(graph, id);
  return replacement.finish(replacement.draft("SequenceConstruct", items));
}

}  // namespace

OptimizerSet sequenceSet() {
  return OptimizerSet("Sequences")
      .declare(
          {.name = "sequence-append",
           .title = "Append at once",
           .description =
               "Replaces a SequenceInsert at the end of a sequence of known items with a SequenceConstruct.",
           .appliesTo = {"SequenceInsert"}},
          appendToConstruct)
      .declare(
          {.name = "sequence-split",
           .title = "Split without a sequence",
           .description = "Replaces a SplitToSequence whose items are taken at fixed positions with a Split.",
           .pattern = "parts = SplitToSequence(x)"},
          splitDirectly)
      .declare({.name = "sequence-item",
                .title = "Take an item directly",
                .description = "Removes a SequenceAt that takes back a fixed input of a SequenceConstruct.",
                .pattern = "SequenceAt(items = SequenceConstruct(x))"},
               takeItemDirectly)
      .declare({.name = "sequence-concat",
                .title = "Concat without a sequence",
                .description = "Replaces a ConcatFromSequence of a SequenceConstruct with a Concat.",
                .pattern = "ConcatFromSequence(items = SequenceConstruct(x))"},
               concatDirectly);
}

}  // namespace gw
