// These operators have no shape rules, so nothing is inferred about a sequence and none is ever folded.

#include <numeric>

#include "core/ops/families.h"
#include "core/ops/support/compose.h"
#include "core/tensor/convert.h"
#include "core/tensor/sequence.h"

namespace gw {
namespace {

void setSequence(Execution& op, std::vector<Tensor> items) {
  op.setOutput(0, sequenceOf(std::move(items)));
}

std::vector<Tensor> itemsOf(const Execution& op) {
  if (!isSequence(op.input(0))) fail("its input is not a sequence");
  return itemsIn(op.input(0));
}

/// Counted from either end, and at most `last`, which is also the default.
std::int64_t positionIn(const Execution& op, int input, std::int64_t last) {
  const std::int64_t length = op.input(0).count();
  const std::int64_t given = op.has(input) ? toVector<std::int64_t>(op.input(input).reshaped({1}))[0] : last;
  if (given < -length || given > last)
    fail("the position {} is out of range for a sequence of {}", given, length);
  return given < 0 ? given + length : given;
}

Step splitToSequence(const Preparation& node) {
  const std::int64_t axis = node.axis(node.rank());
  const bool keepsAxis = node.has(1) || node.flag("keepdims");
  return [=](Execution& op) {
    const Compose compose(op);
    const Tensor& x = op.input(0);
    const std::int64_t total = x.shape()[axis];
    const Ints sizes = op.has(1) ? toVector<std::int64_t>(op.input(1)) : Ints{1};
    const bool repeats = !op.has(1) || op.input(1).rank() == 0;
    const bool fits = std::ranges::all_of(
        sizes, [=](std::int64_t size) { return repeats ? size > 0 : size >= 0 && size <= total; });
    if (!fits || (!repeats && std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0}) != total))
      fail("the sizes do not add up to {}", total);
    std::vector<Tensor> items;
    for (std::int64_t start = 0; repeats ? start < total : items.size() < sizes.size();) {
      const std::int64_t end = start + std::min(sizes[repeats ? 0 : items.size()], total - start);
      items.push_back(keepsAxis ? compose.slice(x, axis, start, end) : compose.at(x, axis, start));
      start = end;
    }
    setSequence(op, std::move(items));
  };
}

void constructSequence(Execution& op) {
  std::vector<Tensor> items(op.inputCount());
  for (int input = 0; input < op.inputCount(); ++input) items[input] = op.input(input);
  setSequence(op, std::move(items));
}

void insertIntoSequence(Execution& op) {
  std::vector<Tensor> items = itemsOf(op);
  items.insert(items.begin() + positionIn(op, 2, std::ssize(items)), op.input(1));
  setSequence(op, std::move(items));
}

void eraseFromSequence(Execution& op) {
  std::vector<Tensor> items = itemsOf(op);
  items.erase(items.begin() + positionIn(op, 1, std::ssize(items) - 1));
  setSequence(op, std::move(items));
}

Step concatFromSequence(const Preparation& node) {
  const std::int64_t axis = node.integer("axis");
  const bool stacks = node.flag("new_axis");
  return [=](Execution& op) {
    op.setOutput(0, stacks ? Compose(op).stack(itemsOf(op), axis) : Compose(op).concat(itemsOf(op), axis));
  };
}

Step mapSequence(const Preparation& node) {
  const GraphId body = node.required<GraphId>("body");
  node.subgraph(body, node.inputCount(), node.outputCount());
  return [=](Execution& op) {
    std::vector<std::vector<Tensor>> results(op.outputCount());
    const std::size_t length = itemsOf(op).size();
    for (std::size_t position = 0; position < length; ++position) {
      std::vector<Tensor> items(op.inputCount());
      for (int input = 0; input < op.inputCount(); ++input) {
        const Tensor& given = op.input(input);
        if (isSequence(given) && given.count() != op.input(0).count()) fail("its sequences differ in length");
        items[input] = isSequence(given) ? itemsIn(given)[position] : given;
      }
      const std::vector<Tensor> mapped = op.runtime().runSubgraph(body, items);
      for (int output = 0; output < op.outputCount(); ++output) results[output].push_back(mapped[output]);
    }
    for (int output = 0; output < op.outputCount(); ++output)
      op.setOutput(output, sequenceOf(results[output]));
  };
}

/// An optional travels as its content, or as this.
constexpr auto kNoneType = static_cast<ElementType>(-2);

bool hasContent(const Execution& op) {
  return op.has(0) && op.type(0) != kNoneType;
}

void getContent(Execution& op) {
  if (!hasContent(op)) fail("its input is empty");
  op.setOutput(0, op.input(0));
}

}  // namespace

void addSequences(OperatorRegistry& ops) {
  const Family family{ops, {.bases = {&classes::kDataMovement}, .inputs = "sequence"}};
  family.add("SplitToSequence", {11, 24},
             {.inputs = "x sizes?", .attributes = "axis = 0, keepdims = 1", .kernel = splitToSequence});
  family.add("SequenceEmpty", {11}, {.inputs = "", .attributes = "dtype: int?", .kernel = constructSequence});
  family.add("SequenceConstruct", {11}, {.inputs = "items...", .kernel = constructSequence});
  family.add("SequenceInsert", {11}, {.inputs = "sequence item position?", .kernel = insertIntoSequence});
  family.add("SequenceErase", {11}, {.inputs = "sequence position?", .kernel = eraseFromSequence});
  family.add("SequenceAt", {11}, {.inputs = "sequence position", .kernel = [](Execution& op) {
                                    op.setOutput(0,
                                                 itemsOf(op).at(positionIn(op, 1, op.input(0).count() - 1)));
                                  }});
  family.add("SequenceLength", {11},
             {.kernel = [](Execution& op) { op.setOutput(0, Tensor::scalar(std::ssize(itemsOf(op)))); }});
  family.add("ConcatFromSequence", {11},
             {.attributes = "axis: int, new_axis = 0", .kernel = concatFromSequence});
  family.add("SequenceMap", {17},
             {.bases = {&classes::kControlFlow}, .attributes = "body: graph", .kernel = mapSequence});

  const Family optionals{ops, {.bases = {&classes::kOperator}, .inputs = "x?", .flops = flops::none}};
  optionals.add("Optional", {15}, {.attributes = "type: type_proto?", .kernel = [](Execution& op) {
                                     op.setOutput(
                                         0, op.has(0) ? op.input(0) : Tensor(kNoneType, {}, nullptr, {}));
                                   }});
  optionals.add("OptionalGetElement", {15, 18}, {.kernel = getContent});
  optionals.add("OptionalHasElement", {15, 18},
                {.kernel = [](Execution& op) { op.setOutput(0, Tensor::scalar(hasContent(op))); }});
}

}  // namespace gw
