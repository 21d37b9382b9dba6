// Biases that attention makes needless, since each row of a softmax ignores a shift and sums to one.

#include "core/ops/parameters.h"
#include "core/reduce/replacement.h"
#include "core/reduce/rules/operands.h"
#include "core/reduce/rules/standard_sets.h"
#include "core/tensor/convert.h"
#include "core/tensor/strided.h"

namespace gw {
namespace {

constexpr std::size_t kLongestAttentionPath = 8;

/// From the first node to the last, each with the input through which the one before reaches it.
using Path = std::vector<Use>;

bool onlyMoves(const Rewriter& graph, NodeId id) {
  return graph.node(id).is("Transpose") || graph.operatorOf(id).isA(classes::kReshaping);
}

/// The valid node that computes a value for one reader alone.
NodeId soleSource(const Rewriter& graph, ValueId value) {
  return value && graph.soleReader(value) ? graph.producer(value, classes::kOperator) : NodeId();
}

/// An addend that broadcasts against a node's input, as it lies in the node's result. Nothing if that is not
/// clear.
std::optional<Tensor> movedBy(const Rewriter& graph, NodeId id, const Tensor& addend) {
  const Node& node = graph.node(id);
  const Dims* from = graph.shapeOf(node.input(0));
  const Dims* to = graph.shapeOf(node.output(0));
  if (!from || !to || addend.rank() > std::ssize(*from)) return std::nullopt;
  Shape shape = addend.shape();
  shape.insert(shape.begin(), from->size() - shape.size(), 1);
  if (node.is("Transpose"))
    return transposed(addend.reshaped(shape), *permutationOf(node, std::ssize(shape)));

  // The axes at both ends that stay as they are, and those between that are regrouped.
  const auto isSame = [](const Dim& a, const Dim& b) { return a.equals(b); };
  const auto [first, newFirst] = std::mismatch(from->begin(), from->end(), to->begin(), to->end(), isSame);
  const auto [last, newLast] = std::mismatch(from->rbegin(), std::reverse_iterator(first), to->rbegin(),
                                             std::reverse_iterator(newFirst), isSame);
  const auto start = shape.begin() + (first - from->begin());
  const Shape regrouped(start, start + (last.base() - first));
  std::optional<Shape> middle = Shape(newLast.base() - newFirst, 1);
  if (elementCount(regrouped) > 1)
    middle =
        toDims(regrouped) == Dims(first, last.base()) ? toNumbers({newFirst, newLast.base()}) : std::nullopt;
  if (!middle) return std::nullopt;
  shape.insert(shape.erase(start, start + std::ssize(regrouped)), middle->begin(), middle->end());
  return addend.reshaped(shape);
}

/// A constant that is added to a tensor, which is then only rearranged on its way into a MatMul.
struct Bias {
  ValueId unbiased;
  Path path;
  /// As it arrives there.
  Tensor addend;
};

std::optional<Bias> biasOfSecondOperand(const Rewriter& graph, NodeId product) {
  Path path{{product, 1}};
  NodeId id = soleSource(graph, graph.node(product).input(1));
  for (; id && onlyMoves(graph, id) && path.size() < kLongestAttentionPath;
       id = soleSource(graph, graph.node(id).input(0)))
    path.insert(path.begin(), {id, 0});
  const std::optional<ConstantStep> step = id ? constantStepOf(graph, id) : std::nullopt;
  if (!step || step->scales || step->isInverse || bitsOf(step->constant->type()) < 32 ||
      !areSame(graph.shapeOf(step->operand), graph.shapeOf(graph.node(id).output(0))) ||
      !std::ranges::all_of(step->amounts(), [](double amount) { return std::abs(amount) < 1e3; }))
    return std::nullopt;
  std::optional<Tensor> addend = *step->constant;
  for (std::size_t index = 0; addend && index + 1 < path.size(); ++index)
    addend = movedBy(graph, path[index].node, *addend);
  if (!addend || graph.rankOf(graph.node(product).input(1)) < 2) return std::nullopt;
  return Bias{step->operand, path, *addend};
}

bool variesAlong(const Tensor& addend, std::int64_t axisFromEnd) {
  return addend.rank() >= axisFromEnd && addend.shape()[addend.rank() - axisFromEnd] != 1;
}

bool isSoftmaxOfRows(const Rewriter& graph, NodeId id) {
  return id && graph.node(id).is("Softmax") && graph.rankOf(graph.node(id).input(0)) >= 2 &&
         axisOf(graph, graph.node(id)) == *graph.rankOf(graph.node(id).input(0)) - 1;
}

/// Lets the path start from the tensor without its bias. The tensors on the way have other values then, so
/// they get other names. Returns the last node.
NodeId dropBias(Rewriter& graph, const Bias& bias) {
  const Use start = bias.path.front();
  graph.remove(graph.value(graph.node(start.node).input(start.inputIndex)).producer);
  ValueId carried = bias.unbiased;
  NodeId last;
  for (const Use& step : bias.path) {
    Node node = graph.node(step.node);
    node.inputs[step.inputIndex] = carried;
    if (&step != &bias.path.back())
      carried = node.outputs[0] = graph.addValue(node.graph, graph.value(node.outputs[0]).name + "_unbiased");
    last = graph.replace(step.node, std::move(node));
  }
  return last;
}

/// Whether a shift of each row of that input only shifts the rows of the result, or is lost in a mask.
bool passesShiftsOn(const Rewriter& graph, Use use) {
  const Node& node = graph.node(use.node);
  const Dims* from = graph.shapeOf(node.input(use.inputIndex));
  const Dims* to = graph.shapeOf(node.output(0));
  if (!from || !to || from->empty() || to->empty()) return false;
  if (node.is("Add")) return true;
  if (node.is("Where"))
    return use.inputIndex > 0 && uniformValue(graph, node.input(3 - use.inputIndex)).value_or(0) < -1e30;
  if (node.is("Reshape")) return use.inputIndex == 0 && from->back().equals(to->back());
  const std::optional<ConstantStep> step = constantStepOf(graph, use.node);
  return step && step->scales && step->constant->count() == 1 && isModerate(step->amounts().front());
}

Outcome dropKeyBias(Rewriter& graph, NodeId id) {
  std::optional<Bias> bias = biasOfSecondOperand(graph, id);
  if (!bias || variesAlong(bias->addend, 1)) return Outcome::noMatch();
  for (NodeId last = id; !isSoftmaxOfRows(graph, last);) {
    const ValueId scores = graph.node(last).output(0);
    last = graph.soleReader(scores);
    if (!last || !graph.isValid(last, classes::kOperator) || bias->path.size() > 2 * kLongestAttentionPath)
      return Outcome::noMatch();
    const Use use = bias->path.emplace_back(graph.value(scores).uses.front());
    if (!isSoftmaxOfRows(graph, last) && !passesShiftsOn(graph, use)) return Outcome::noMatch();
  }
  dropBias(graph, *bias);
  return Outcome::applied();
}

Outcome moveValueBias(Rewriter& graph, NodeId id) {
  const NodeId softmax = graph.producer(graph.node(id).input(0), "Softmax");
  std::optional<Bias> bias = isSoftmaxOfRows(graph, softmax) ? biasOfSecondOperand(graph, id) : std::nullopt;
  if (!bias || variesAlong(bias->addend, 2)) return Outcome::noMatch();
  // A row without keys sums to nothing.
  const Dims& rows = *graph.shapeOf(graph.node(softmax).input(0));
  if (!rows.back().isAtLeast(1) && !rows.back().equals(rows[rows.size() - 2]))
    return Outcome::declined("it may have no keys");

  std::optional<Tensor> addend = bias->addend;
  NodeId next = id;
  while (addend && (next == id || onlyMoves(graph, next)) && bias->path.size() < 2 * kLongestAttentionPath) {
    if (next != id) addend = movedBy(graph, next, *addend);
    const ValueId result = graph.node(next).output(0);
    next = graph.soleReader(result);
    if (!next || !graph.isValid(next, classes::kOperator) || graph.node(next).input(0) != result)
      return Outcome::noMatch();
    bias->path.push_back({next, 0});
  }
  const Tensor* weight = graph.node(next).is("MatMul") ? graph.constant(graph.node(next).input(1)) : nullptr;
  const NodeId sum = weight ? graph.soleReader(graph.node(next).output(0)) : NodeId();
  const std::optional<ConstantStep> own = sum ? constantStepOf(graph, sum) : std::nullopt;
  if (!addend || !own || own->scales || own->isInverse || weight->rank() != 2 ||
      own->constant->shape() != Shape{weight->shape()[1]} || addend->count() != weight->shape()[0] ||
      !variesAlong(*addend, 1) || addend->shape().back() != addend->count())
    return Outcome::noMatch();

  std::vector<double> merged = own->amounts();
  const std::vector<double> weights = toVector<double>(*weight);
  const std::vector<double> inputs = toVector<double>(*addend);
  for (std::size_t index = 0; index < weights.size(); ++index)
    merged[index % merged.size()] += inputs[index / merged.size()] * weights[index];
  if (!std::ranges::all_of(merged, [](double amount) { return std::abs(amount) < 1e30; }))
    return Outcome::noMatch();
  const int operand = graph.node(sum).input(0) == own->operand ? 0 : 1;
  const ValueId folded =
      graph.addWeight(graph.node(sum).graph, graph.value(graph.node(sum).input(1 - operand)).name + "_folded",
                      roundedTensor(merged, own->constant->shape(), own->constant->type()));
  bias->path.push_back({sum, operand});
  graph.setInput({dropBias(graph, *bias), 1 - operand}, folded);
  return Outcome::applied();
}

}  // namespace

OptimizerSet attentionSet() {
  return OptimizerSet("Attention")
      .declare(
          {.name = "key-bias",
           .title = "Drop key bias",
           .description = "Removes the bias of attention's keys, which shifts all scores of a row alike.",
           .appliesTo = {"MatMul"},
           .altersRounding = true},
          dropKeyBias)
      .declare({.name = "value-bias",
                .title = "Move value bias",
                .description = "Folds the bias of attention's values into that of the layer after it.",
                .appliesTo = {"MatMul"},
                .altersRounding = true},
               moveValueBias);
}

}  // namespace gw
