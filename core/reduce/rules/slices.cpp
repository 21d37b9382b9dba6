#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numeric>

#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/standard_sets.h"

namespace gw {
namespace {

struct Cut {
  std::int64_t start;
  std::int64_t end;
  std::int64_t step;
};

/// A Slice's parameters by axis, as it states them.
std::optional<std::map<std::int64_t, Cut>> cutsOf(const Call& slice) {
  const std::optional<Ints> starts = slice.integers(kSliceStarts);
  const std::optional<Ints> ends = slice.integers(kSliceEnds);
  const std::optional<Ints> axes = slice.integers(kSliceAxes);
  const std::optional<Ints> steps = slice.has(4) ? slice.integers(4) : Ints();
  if (!starts || !ends || !axes || !steps || !slice.shape(0)) return std::nullopt;
  std::map<std::int64_t, Cut> cuts;
  for (std::int64_t index = 0; index < std::ssize(*starts); ++index) {
    const std::int64_t axis =
        normalizeAxis(axes->empty() ? index : axes->at(index), std::ssize(*slice.shape(0)));
    cuts[axis] = {starts->at(index), ends->at(index), steps->empty() ? 1 : steps->at(index)};
  }
  return cuts;
}

/// Positions from the end need the size, which may be dynamic.
std::optional<Cut> composed(Cut first, Cut second, const Dim& size) {
  constexpr std::int64_t kFar = std::numeric_limits<std::int32_t>::max();
  const auto fromStart = [](Cut& cut, std::int64_t count) {
    for (std::int64_t* position : {&cut.start, &cut.end})
      *position = std::clamp<std::int64_t>(*position < 0 ? *position + count : *position, 0, count);
  };
  if (std::min(first.step, second.step) < 1 || std::max(first.step, second.step) >= kFar) return std::nullopt;
  if (size.number()) {
    fromStart(first, *size.number());
    fromStart(second, *ceilDiv(std::max<std::int64_t>(first.end - first.start, 0), first.step).number());
  }
  if (std::min({first.start, first.end, second.start, second.end}) < 0 ||
      std::max(first.start, second.start) >= kFar)
    return std::nullopt;
  return Cut{first.start + second.start * first.step,
             second.end >= kFar ? first.end : std::min(first.end, first.start + second.end * first.step),
             first.step * second.step};
}

Outcome mergeSlices(Rewriter& graph, const Match& match) {
  // A shape is missing also where runtimes dispute the result.
  if (!graph.shapeOf(graph.node(match.root()).output(0))) return Outcome::noMatch();
  auto cuts = cutsOf(graph.call(match.node("inner")));
  const auto later = cutsOf(graph.call(match.root()));
  if (!cuts || !later) return Outcome::declined("its bounds or those of the Slice before it are computed");
  for (const auto& [axis, cut] : *later) {
    const std::optional<Cut> both =
        cuts->contains(axis) ? composed(cuts->at(axis), cut, graph.shapeOf(match["x"])->at(axis)) : cut;
    if (!both)
      return Outcome::declined("both Slices cut one axis, backwards or from an end that is not known");
    (*cuts)[axis] = *both;
  }
  std::array<Ints, 4> lists;
  auto& [starts, ends, axes, steps] = lists;
  for (const auto& [axis, cut] : *cuts) {
    starts.push_back(cut.start);
    ends.push_back(cut.end);
    axes.push_back(axis);
    steps.push_back(cut.step);
  }
  Replacement replacement(graph, match.root());
  Node slice = replacement.draft("Slice", {match["x"]});
  replacement.setList(slice, kSliceStarts, starts);
  replacement.setList(slice, kSliceEnds, ends);
  replacement.setList(slice, kSliceAxes, axes);
  if (std::ranges::count(steps, 1) < std::ssize(steps))
    slice.inputs.push_back(replacement.integers("steps", steps));
  return replacement.finish(std::move(slice));
}

/// Consecutive positions of one axis.
struct Stretch {
  std::int64_t axis;
  std::int64_t start;
  std::int64_t count;
};

std::optional<Stretch> stretchOf(const Rewriter& graph, NodeId id) {
  const Dims* input = graph.shapeOf(graph.node(id).input(0));
  if (!input || !graph.shapeOf(graph.node(id).output(0))) return std::nullopt;
  const std::vector<SliceRange> ranges = sliceRangesOf(graph.call(id), *input);
  std::optional<Stretch> found;
  for (std::int64_t axis = 0; axis < std::ssize(ranges); ++axis) {
    const SliceRange& range = ranges[axis];
    if (range.step != 1) return std::nullopt;
    if (range.start.is(0) && range.count.equals((*input)[axis])) continue;
    if (found || !range.start.number() || range.count.number().value_or(0) == 0) return std::nullopt;
    found = {axis, *range.start.number(), *range.count.number()};
  }
  return found;
}

/// Replaces the nodes `parts`, of which `id` is one, with a Split.
Outcome splitInto(Rewriter& graph, NodeId id, const std::vector<NodeId>& parts, ValueId input,
                  std::int64_t axis, const Ints& sizes) {
  Replacement replacement(graph, id);
  Node split = replacement.draft("Split", {input}, {{"axis", axis}});
  replacement.setList(split, kSplitSizes, sizes);
  for (const NodeId part : parts) {
    split.outputs.push_back(graph.node(part).output(0));
    if (part != id) graph.remove(part);
  }
  return replacement.finish(std::move(split));
}

Outcome joinIntoSplit(Rewriter& graph, NodeId id) {
  const ValueId input = graph.node(id).input(0);
  // The contents of sizes and constants are not followed through a Split.
  if (graph.value(input).uses.size() < 2 || holdsSizes(graph, input) || graph.constant(input))
    return Outcome::noMatch();
  const std::optional<Stretch> own = stretchOf(graph, id);
  if (!own) return Outcome::noMatch();
  std::map<std::int64_t, std::pair<NodeId, std::int64_t>> byStart{{own->start, {id, own->count}}};
  for (const NodeId sibling : siblingsOf(graph, id)) {
    const std::optional<Stretch> other = stretchOf(graph, sibling);
    if (other && other->axis == own->axis) byStart.try_emplace(other->start, sibling, other->count);
  }
  std::vector<NodeId> parts;
  Ints sizes;
  std::int64_t covered = 0;
  for (; byStart.contains(covered); covered += sizes.back()) {
    parts.push_back(byStart[covered].first);
    sizes.push_back(byStart[covered].second);
  }
  if (!graph.shapeOf(input)->at(own->axis).is(covered) || std::ranges::count(parts, id) == 0)
    return Outcome::noMatch();

  return splitInto(graph, id, parts, input, own->axis, sizes);
}

/// One Gather for each position of an axis, in order; empty if any is missing.
std::vector<NodeId> gathersAlong(const Rewriter& graph, NodeId id, std::int64_t axis, std::int64_t count) {
  const std::vector<NodeId> siblings = siblingsOf(graph, id);
  if (std::ssize(siblings) != count || std::ssize(graph.value(graph.node(id).input(0)).uses) != count)
    return {};
  std::vector<NodeId> gathers(count);
  const std::int64_t rank = *graph.rankOf(graph.node(id).input(0));
  for (const NodeId sibling : siblings) {
    const Node& gather = graph.node(sibling);
    const std::optional<double> index =
        graph.rankOf(gather.input(1)) == 0 ? uniformValue(graph, gather.input(1)) : std::nullopt;
    if (!index || *index < 0 || *index >= static_cast<double>(count) ||
        normalizeAxis(graph.attributesOf(gather).integer("axis"), rank) != axis)
      return {};
    gathers[static_cast<std::size_t>(*index)] = sibling;
  }
  return std::ranges::count(gathers, NodeId()) == 0 ? gathers : std::vector<NodeId>();
}

/// The axis of `whole` that is cut into `count` tensors of the shape `part`.
std::optional<std::int64_t> dividedAxis(const Dims& whole, const Dims& part, std::int64_t count) {
  if (whole.size() != part.size()) return std::nullopt;
  for (std::int64_t axis = 0; axis < std::ssize(part); ++axis) {
    Dims joined = part;
    joined[axis] = joined[axis] * count;
    if (part[axis].isAtLeast(1) && part[axis].number() && areSame(&joined, &whole)) return axis;
  }
  return std::nullopt;
}

Outcome unpackIntoSplit(Rewriter& graph, const Match& match) {
  const Dims* whole = graph.shapeOf(match["x"]);
  const Dims* packed = graph.shapeOf(match["packed"]);
  const Dims* part = graph.shapeOf(graph.node(match.root()).output(0));
  if (!whole || !packed || !part || holdsSizes(graph, match["x"])) return Outcome::noMatch();
  const std::int64_t axis = normalizeAxis(graph.call(match.root()).integer("axis"), std::ssize(*packed));
  std::int64_t packedAxis = axis;
  if (match["moved"]) {
    Ints order = *permutationOf(graph.node(match.node("moved")), std::ssize(*packed));
    packedAxis = order[axis];
    order.erase(order.begin() + axis);
    if (!std::ranges::is_sorted(order)) return Outcome::noMatch();
  }
  const std::int64_t count = (*packed)[packedAxis].number().value_or(0);
  if (count < 2 || dividedAxis(*whole, *part, count) != packedAxis) return Outcome::noMatch();
  const std::vector<NodeId> gathers = gathersAlong(graph, match.root(), axis, count);
  return gathers.empty() ? Outcome::noMatch()
                         : splitInto(graph, match.root(), gathers, match["x"], packedAxis,
                                     Ints(count, *(*part)[packedAxis].number()));
}

Outcome tidyConcat(Rewriter& graph, NodeId id) {
  const Node& concat = graph.node(id);
  const std::optional<std::int64_t> axis = axisOf(graph, concat);
  if (!axis) return Outcome::noMatch();
  std::vector<ValueId> inputs;
  for (auto next = concat.inputs.begin(); next != concat.inputs.end();) {
    const NodeId split = graph.producer(*next, "Split");
    if (split && axisOf(graph, graph.node(split)) == axis) {
      const std::vector<ValueId>& parts = graph.node(split).outputs;
      if (std::ranges::mismatch(parts, std::span(next, concat.inputs.end())).in1 == parts.end()) {
        inputs.push_back(graph.node(split).input(0));
        next += std::ssize(parts);
        continue;
      }
    }
    const Dims* shape = graph.shapeOf(*next);
    if (!shape || *axis >= std::ssize(*shape) || !(*shape)[*axis].is(0)) inputs.push_back(*next);
    ++next;
  }
  if (inputs.empty() || inputs == concat.inputs) return Outcome::noMatch();
  return rewire(graph, id, std::move(inputs));
}

Outcome sliceConcat(Rewriter& graph, const Match& match) {
  const Node& concat = graph.node(match.node("joined"));
  const std::optional<Stretch> wanted = stretchOf(graph, match.root());
  if (!wanted || axisOf(graph, concat) != wanted->axis) return Outcome::noMatch();
  Dim start = 0;
  for (const ValueId part : concat.inputs) {
    if (!graph.shapeOf(part)) break;
    const Dim& size = graph.shapeOf(part)->at(wanted->axis);
    if (start.is(wanted->start) && size.is(wanted->count)) return bypass(graph, match.root(), part);
    start = start + size;
  }
  return Outcome::noMatch();
}

Outcome splitConcat(Rewriter& graph, const Match& match) {
  const Node& concat = graph.node(match.node("joined"));
  const Node& split = graph.node(match.root());
  const auto isSamePart = [&](ValueId before, ValueId after) {
    return areSame(graph.shapeOf(before), graph.shapeOf(after));
  };
  if (axisOf(graph, concat) != axisOf(graph, split) ||
      !std::ranges::equal(concat.inputs, split.outputs, isSamePart))
    return Outcome::noMatch();
  for (std::size_t index = 0; index < split.outputs.size(); ++index) {
    if (auto obstacle = graph.obstacleToReplacing(split.outputs[index], concat.inputs[index]))
      return Outcome::declined(std::move(*obstacle));
    graph.replaceUses(split.outputs[index], concat.inputs[index]);
  }
  graph.remove(match.root());
  graph.removeOrphansOf(match.root());
  return Outcome::applied();
}

}  // namespace

OptimizerSet sliceSet() {
  return OptimizerSet("Slices")
      .declare({.name = "slice-chain",
                .title = "Merge Slices",
                .description = "Replaces a Slice of a Slice with one.",
                .pattern = "Slice(inner = Slice(x))"},
               mergeSlices)
      .declare({.name = "slice-concat",
                .title = "Cancel Concat and Slice",
                .description = "Removes a Slice that takes back exactly one input of a Concat.",
                .pattern = "Slice(joined = Concat(x))"},
               sliceConcat)
      .declare({.name = "split-concat",
                .title = "Cancel Concat and Split",
                .description = "Removes a Split that takes back the inputs of a Concat.",
                .pattern = "Split(joined = Concat(x))"},
               splitConcat)
      .declare({.name = "slices-to-split",
                .title = "Join Slices into a Split",
                .description = "Replaces Slices that divide one axis of a tensor among them with a Split.",
                .appliesTo = {"Slice"}},
               joinIntoSplit)
      .declare(
          {.name = "gathers-to-split",
           .title = "Unpack with a Split",
           .description =
               "Replaces the Reshape, Transpose and Gathers that unpack query, key and value with a Split.",
           .pattern = "Gather(moved = Transpose(packed = Reshape(x)) | packed = Reshape(x), #index)"},
          unpackIntoSplit)
      .declare({.name = "concat-inputs",
                .title = "Tidy Concat inputs",
                .description =
                    "Drops a Concat's empty inputs, and reads a Split's input in place of all its parts.",
                .appliesTo = {"Concat"}},
               tidyConcat);
}

}  // namespace gw
