#include "core/edit/size_repair.h"

#include "core/graph/builder.h"
#include "core/graph/traversal.h"
#include "core/reduce/rewriter.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

/// Adds nodes beside one, and keeps the facts up to date.
class InferringBuilder : public Builder {
 public:
  InferringBuilder(Editor& editor, NodeId beside, FactTable& facts)
      : Builder(editor, beside), facts_(facts) {}

  ValueId weight(const std::string& name, Tensor tensor) override {
    const ValueId id = editor().addWeight(Model::kMainGraph, name, std::move(tensor));
    facts_.noteWeight(id);
    return id;
  }

  ValueId number(std::int64_t size) { return integers("size", {size}); }
  ValueId item(ValueId list, std::size_t index) {
    return add("Gather", {list, number(static_cast<std::int64_t>(index))});
  }
  ValueId sizeOf(ValueId tensor, std::size_t axis) {
    const std::optional<std::int64_t> known = (*facts_.of(tensor).shape)[axis].number();
    return known ? number(*known) : item(add("Shape", {tensor}), axis);
  }

  /// A list with some of its items replaced.
  ValueId patched(ValueId list, const Dims& items, const std::map<std::size_t, ValueId>& changes) {
    std::vector<ValueId> parts(items.size());
    Dims all = items;
    for (const auto& [index, value] : changes) {
      const std::optional<Tensor>& known = facts_.of(parts[index] = value).constant;
      all[index] = known ? known->values<std::int64_t>()[0] : Dim();
    }
    if (const std::optional<Ints> numbers = toNumbers(all)) return integers("sizes", *numbers);
    for (std::size_t index = 0; index < parts.size(); ++index) {
      if (!parts[index])
        parts[index] = items[index].number() ? number(*items[index].number()) : item(list, index);
    }
    return add("Concat", parts, {{"axis", std::int64_t{0}}});
  }

 private:
  NodeId insert(Node node) override {
    const NodeId id = Builder::insert(std::move(node));
    facts_.infer(id);
    return id;
  }

  FactTable& facts_;
};

class SizeRepair {
 public:
  SizeRepair(Editor& editor, const FactTable& before)
      : editor_(editor), model_(editor.model()), before_(before), now_(model_) {}

  void repairGraph(GraphId graph) {
    for (const NodeId id : sortedNodes(model_, graph)) {
      const Node& node = model_.node(id);
      if (operatorOf(model_, node).definition && !before_.contradictions().contains(id)) repairNode(id);
      now_.infer(id);
      for (const GraphId subgraph : node.subgraphs()) repairGraph(subgraph);
      if (!node.subgraphs().empty()) now_.infer(id);
    }
  }

  /// What was made on the way to a constant, and what the repaired nodes read before.
  void dropLeftovers(std::size_t firstChange) {
    std::vector<ValueId> pending;
    for (const Change& change : std::span(editor_.changes()).subspan(firstChange)) {
      if (const auto* input = std::get_if<changes::Input>(&change)) pending.push_back(input->before);
      if (const auto* weight = std::get_if<changes::Weight>(&change)) pending.push_back(weight->value);
      if (const auto* presence = std::get_if<changes::NodePresence>(&change))
        pending.push_back(model_.node(presence->node).output(0));
    }
    while (!pending.empty()) {
      const ValueId id = pending.back();
      pending.pop_back();
      if (!id || model_.value(id).isUsed()) continue;
      if (model_.value(id).isConstant()) editor_.setWeight(id, nullptr);
      const NodeId producer = model_.value(id).producer;
      if (!producer || model_.node(producer).outputs.size() > 1 ||
          !operatorOf(model_, model_.node(producer)).definition)
        continue;
      editor_.remove(producer);
      std::ranges::copy(model_.node(producer).inputs, std::back_inserter(pending));
    }
  }

 private:
  /// An axis of a tensor that had a fixed size, and now has another.
  struct Growth {
    ValueId tensor;
    std::size_t axis;
    std::int64_t was;
    Dim size;
  };

  std::vector<Growth> growthsOf(ValueId value) const {
    const std::optional<Dims>& old = before_.of(value).shape;
    const std::optional<Dims>& shape = now_.of(value).shape;
    std::vector<Growth> growths;
    for (std::size_t axis = 0; old && shape && old->size() == shape->size() && axis < old->size(); ++axis) {
      if ((*old)[axis].number() > 0 && (*shape)[axis].isKnown() && (*shape)[axis] != (*old)[axis])
        growths.push_back({value, axis, *(*old)[axis].number(), (*shape)[axis]});
    }
    return growths;
  }

  std::optional<Dims> itemsOf(const Node& node, int input, const FactTable& facts) const {
    if (!node.input(input)) return std::nullopt;
    return KnownCall(node, operatorOf(model_, node), facts).elements(input);
  }

  void repairNode(NodeId id) {
    const Node& node = model_.node(id);
    const BoundOperator op = operatorOf(model_, node);
    if (node.is("Reshape")) return repairReshape(id);
    if (node.is("Resize") || node.is("Expand")) return followInput(id, node.is("Resize") ? 3 : 1);
    if (op.isA(classes::kRecurrent)) return repairStates(id);
    if (node.is("Concat") || op.isA(classes::kElementwise)) alignOperands(id);
  }

  /// Counts with a prime for each size that stays open, so that only like products compare equal.
  static std::int64_t countOf(const Dims& shape, std::size_t end) {
    constexpr std::int64_t kOpenSize = 101;
    const Dim count = product(shape.begin(), shape.begin() + static_cast<std::ptrdiff_t>(end));
    std::map<std::string, Dim> sizes;
    for (const std::string& name : count.names()) sizes[name] = kOpenSize;
    return count.with(sizes).number().value_or(0);
  }

  /// The axis of a Reshape's result that has as many elements before it as the growing size, or that takes
  /// those in.
  std::size_t axisTaking(const Growth& growth, const Dims& from, const Dims& to) {
    const auto inside = offsets_.find(growth.size.toString());
    const bool isInside = inside != offsets_.end() && growth.was % inside->second == 0;
    const std::int64_t before = countOf(from, growth.axis) * (isInside ? inside->second : 1);
    std::size_t axis = 0;
    while (axis + 1 < to.size() && countOf(to, axis) < before && countOf(to, axis + 1) <= before) ++axis;
    const bool holdsFormerOne = growth.was == 1 || holdingFormerOnes_.contains(growth.size.toString());
    while (!holdsFormerOne && axis + 1 < to.size() && to[axis].is(1)) ++axis;
    // A batch of one that vanished between rows and their features belongs to the rows.
    if (growth.was == 1 && axis > 0 && axis + 1 == to.size() && growth.axis + 1 < from.size() &&
        to.back().equals(from.back()) && !to.back().is(1))
      --axis;
    const std::string merged = floorDiv(to[axis] * growth.size, growth.was).toString();
    if (holdsFormerOne) holdingFormerOnes_.insert(merged);
    if (const std::int64_t outer = countOf(to, axis); outer > 0 && before / outer > 1 && to[axis].number())
      offsets_[merged] = before / outer;
    return axis;
  }

  void repairReshape(NodeId id) {
    const Node& node = model_.node(id);
    const std::vector<Growth> growths = growthsOf(node.input(0));
    const std::optional<Dims>& to = before_.of(node.output(0)).shape;
    const std::optional<Dims> target = itemsOf(node, 1, now_);
    const std::optional<Dims> oldTarget = itemsOf(node, 1, before_);
    if (growths.empty() || !to || to->empty() || !target || !oldTarget || target->size() != to->size() ||
        oldTarget->size() != to->size())
      return;
    // A target that is computed from the sizes knows best, as long as it works.
    now_.infer(id);
    const std::optional<Dims>& result = now_.of(node.output(0)).shape;
    if (target != oldTarget && result &&
        (!product(*result).isKnown() || product(*result) == product(*now_.of(node.input(0)).shape)))
      return;
    std::map<std::size_t, std::vector<Growth>> taken;
    for (const Growth& growth : growths)
      taken[axisTaking(growth, *before_.of(node.input(0)).shape, *to)].push_back(growth);

    InferringBuilder builder(editor_, id, now_);
    const Dims& from = *now_.of(node.input(0)).shape;
    const bool copiesZeros = !Attributes(model_, node).flag("allowzero");
    bool hasRest = std::ranges::count(*target, Dim(-1)) > 0;
    std::map<std::size_t, ValueId> changes;
    for (const auto& [axis, own] : taken) {
      Dim size = (*to)[axis];
      for (const Growth& growth : own) size = floorDiv(size * growth.size, growth.was);
      const bool isCopy = copiesZeros && axis < from.size() && from[axis].equals(size);
      if ((*target)[axis].is(-1) || (*target)[axis] != (*oldTarget)[axis] ||
          (isCopy && (*target)[axis].is(0)))
        continue;
      if (size.number() || isCopy || !hasRest) {
        changes[axis] = builder.number(size.number().value_or(isCopy ? 0 : -1));
        hasRest = hasRest || (!size.number() && !isCopy);
      } else {
        const bool wasCopied = copiesZeros && (*target)[axis].is(0);
        if (wasCopied && !(*to)[axis].number()) continue;
        changes[axis] = scaled(
            builder, wasCopied ? builder.number(*(*to)[axis].number()) : builder.item(node.input(1), axis),
            own);
      }
    }
    if (!changes.empty()) editor_.setInput({id, 1}, builder.patched(node.input(1), *target, changes));
  }

  static ValueId scaled(InferringBuilder& builder, ValueId size, const std::vector<Growth>& growths) {
    std::int64_t divisor = 1;
    for (const Growth& growth : growths) {
      size = builder.add("Mul", {size, builder.sizeOf(growth.tensor, growth.axis)});
      divisor *= growth.was;
    }
    return divisor == 1 ? size : builder.add("Div", {size, builder.number(divisor)});
  }

  /// The sizes of a Resize or an Expand grow with those of its input.
  void followInput(NodeId id, std::int32_t input) {
    const Node& node = model_.node(id);
    const std::optional<Dims> target = itemsOf(node, input, now_);
    const std::optional<Dims> oldTarget = itemsOf(node, input, before_);
    if (!target || !oldTarget || target->size() != oldTarget->size() || node.findAttribute("axes")) return;
    InferringBuilder builder(editor_, id, now_);
    std::map<std::size_t, ValueId> changes;
    for (const Growth& growth : growthsOf(node.input(0))) {
      const std::size_t axis = growth.axis + target->size() - now_.of(node.input(0)).shape->size();
      if (axis >= target->size() || !(*target)[axis].number() || (*target)[axis] != (*oldTarget)[axis] ||
          (node.is("Expand") && (*target)[axis].is(1)))
        continue;
      changes[axis] = (*target)[axis].is(growth.was)
                          ? builder.sizeOf(growth.tensor, growth.axis)
                          : scaled(builder, builder.item(node.input(input), axis), {growth});
    }
    if (!changes.empty()) editor_.setInput({id, input}, builder.patched(node.input(input), *target, changes));
  }

  void repairStates(NodeId id) {
    const bool hasBatchFirst = Attributes(model_, model_.node(id)).flag("layout");
    for (const Growth& growth : growthsOf(model_.node(id).input(0))) {
      if (growth.axis != (hasBatchFirst ? 0 : 1)) continue;
      refitInput({id, 4}, 1, growth);
      for (const std::int32_t state : {5, 6}) refitInput({id, state}, hasBatchFirst ? 3 : 2, growth);
    }
  }

  /// Operands that kept the size which another has left, such as a class token or a mask.
  void alignOperands(NodeId id) {
    const Node& node = model_.node(id);
    for (const ValueId leader : std::vector(node.inputs)) {
      for (const Growth& growth : growthsOf(leader)) {
        const auto rank = static_cast<std::int64_t>(now_.of(leader).shape->size());
        const bool follows = node.is("Concat") ? normalizeAxis(Attributes(model_, node).integer("axis"),
                                                               rank) != static_cast<std::int64_t>(growth.axis)
                                               : growth.was > 1;
        for (std::int32_t input = 0; follows && input < std::ssize(node.inputs); ++input)
          refitInput({id, input}, rank - growth.axis, growth);
      }
    }
  }

  void refitInput(Use use, std::size_t axisFromEnd, const Growth& growth) {
    constexpr int kDeepest = 6;
    InferringBuilder builder(editor_, use.node, now_);
    const ValueId old = model_.node(use.node).input(use.inputIndex);
    if (const ValueId fitted = old ? refitted(builder, old, axisFromEnd, growth, kDeepest) : old;
        fitted && fitted != old)
      editor_.setInput(use, fitted);
  }

  /// The value itself if it does not have the old size there, and none if it cannot be given the new one.
  ValueId refitted(InferringBuilder& builder, ValueId value, std::size_t axisFromEnd, const Growth& growth,
                   int depth) {
    const Facts facts = now_.of(value);
    if (!facts.shape || facts.shape->size() < axisFromEnd ||
        !(*facts.shape)[facts.shape->size() - axisFromEnd].is(growth.was))
      return value;
    const std::size_t axis = facts.shape->size() - axisFromEnd;
    const NodeId producer = model_.value(value).producer;
    const BoundOperator op = producer ? operatorOf(model_, model_.node(producer)) : BoundOperator();
    Node copy = producer ? model_.node(producer) : Node();
    const int list = copy.is("ConstantOfShape") ? 0 : (copy.is("Expand") ? 1 : 3);
    const bool hasSizes = copy.is("ConstantOfShape") || (copy.is("Resize") && !copy.findAttribute("axes")) ||
                          (copy.is("Expand") && isRepeatable(copy.input(0), axisFromEnd));
    if (const std::optional<Dims> items =
            hasSizes && op.definition ? itemsOf(copy, list, now_) : std::nullopt;
        items && items->size() >= axisFromEnd) {
      copy.inputs[list] =
          builder.patched(copy.input(list), *items,
                          {{items->size() - axisFromEnd, builder.sizeOf(growth.tensor, growth.axis)}});
      return builder.add(builder.draft(copy.opType, copy.inputs, copy.attributes));
    }
    if (const ValueId slice = soleSliceOf(builder, value, axis); slice && builder.opset() >= 8)
      return builder.add("Expand",
                         {slice, builder.patched({}, Dims(axisFromEnd, 1),
                                                 {{0, builder.sizeOf(growth.tensor, growth.axis)}})});
    if (depth == 0 || !op.isA(classes::kElementwise) || op.isA(classes::kRandom)) return {};
    for (ValueId& input : copy.inputs) {
      if (!input) continue;
      input = refitted(builder, input, axisFromEnd, growth, depth - 1);
      if (!input) return {};
    }
    return builder.add(builder.draft(copy.opType, copy.inputs, copy.attributes));
  }

  bool isRepeatable(ValueId value, std::size_t axisFromEnd) const {
    const std::optional<Dims>& shape = now_.of(value).shape;
    return shape && (shape->size() < axisFromEnd || (*shape)[shape->size() - axisFromEnd].is(1));
  }

  /// If all slices along the axis are the same, one of them.
  ValueId soleSliceOf(InferringBuilder& builder, ValueId value, std::size_t axis) const {
    const Facts& facts = now_.of(value);
    if ((*facts.shape)[axis].is(1)) return value;
    if (!facts.constant || !isNumeric(facts.type)) return {};
    const Tensor whole = *facts.constant;
    Ints strides = stridesOf(whole.shape());
    strides[axis] = 0;
    const auto firstRepeated = [&](std::int64_t times) {
      Shape shape = whole.shape();
      shape[axis] = times;
      Tensor repeated = Tensor::allocate(whole.type(), shape);
      copyStrided(whole, 0, strides, shape, repeated);
      return repeated;
    };
    return firstRepeated(whole.shape()[axis]) == whole ? builder.constant("slice", firstRepeated(1))
                                                       : ValueId();
  }

  Editor& editor_;
  const Model& model_;
  const FactTable& before_;
  FactTable now_;
  /// For a size into which a Reshape merged a growing one: how many elements come before that one in it.
  std::map<std::string, std::int64_t> offsets_;
  /// Sizes into which one was merged that used to be 1. Only these can return to an axis of that size.
  std::set<std::string> holdingFormerOnes_;
};

}  // namespace

void repairSizes(Editor& editor, const FactTable& before) {
  const std::size_t firstChange = editor.changes().size();
  SizeRepair repair(editor, before);
  repair.repairGraph(Model::kMainGraph);
  repair.dropLeftovers(firstChange);
}

}  // namespace gw
