#include "core/reduce/rules/operands.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/ops/parameters.h"
#include "core/tensor/convert.h"

namespace gw {

bool areSame(const Dims* a, const Dims* b) {
  return a && b && std::ranges::equal(*a, *b, [](const Dim& x, const Dim& y) { return x.equals(y); });
}

bool fitsInto(const Dims* operand, const Dims* target) {
  if (operand && operand->empty()) return true;
  return operand && target && operand->size() <= target->size() &&
         std::equal(operand->rbegin(), operand->rend(), target->rbegin(),
                    [](const Dim& own, const Dim& other) { return own.is(1) || own.equals(other); });
}

std::optional<double> uniformValue(const Rewriter& graph, ValueId id) {
  const Tensor* tensor = graph.constant(id);
  if (!tensor || tensor->count() == 0 || !isNumeric(tensor->type()) || bitsOf(tensor->type()) < 8)
    return std::nullopt;
  const std::string_view bytes = tensor->bytes();
  const std::size_t width = bytes.size() / tensor->count();
  if (!bytes.starts_with(bytes.substr(width))) return std::nullopt;
  return toScalar(Tensor::copyOf(tensor->type(), {}, bytes.substr(0, width)));
}

bool holdsSizes(const Rewriter& graph, ValueId id) {
  return graph.facts().of(id).elements.has_value();
}

NodeId nodeBefore(const Rewriter& graph, NodeId id, const OperatorClass& operatorClass) {
  const NodeId before = graph.producer(graph.node(id).input(0), operatorClass);
  return before && graph.node(before).graph == graph.node(id).graph ? before : NodeId();
}

std::optional<std::int64_t> axisOf(const Rewriter& graph, const Node& node) {
  const auto axis = graph.attributesOf(node).valueOr<std::int64_t>("axis", 0);
  if (axis >= 0) return axis;
  const std::optional<std::int64_t> rank = graph.rankOf(node.input(0));
  return rank ? std::optional(axis + *rank) : std::nullopt;
}

std::vector<NodeId> siblingsOf(const Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  const std::vector<Use>& uses = graph.value(node.input(0)).uses;
  std::vector<NodeId> siblings;
  if (uses.size() > kMostSiblings) return siblings;
  for (const Use use : uses) {
    const Node& reader = graph.node(use.node);
    if (use.inputIndex == 0 && reader.graph == node.graph && reader.output(0) &&
        graph.isValid(use.node, *graph.operatorOf(id).operatorClass))
      siblings.push_back(use.node);
  }
  std::ranges::sort(siblings, {},
                    [&](NodeId sibling) { return std::pair(graph.node(sibling).position, sibling); });
  return siblings;
}

std::optional<Bounds> boundsOf(const Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  if (node.is("Relu")) return Bounds{0, HUGE_VAL};
  const auto bound = [&](const char* attribute, int input, double fallback) -> std::optional<double> {
    if (const auto* given = node.attribute<float>(attribute)) return *given;
    return node.input(input) ? uniformValue(graph, node.input(input)) : fallback;
  };
  const std::optional<double> low = bound("min", 1, -Bounds::kDefault);
  const std::optional<double> high = bound("max", 2, Bounds::kDefault);
  if (low && high && *low <= *high) return Bounds{*low, *high};
  return std::nullopt;
}

std::optional<ConstantPad> constantPadOf(const Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  const std::optional<std::int64_t> rank = graph.rankOf(node.input(0));
  if (!rank || graph.attributesOf(node).text("mode") != "constant") return std::nullopt;
  std::optional<Ints> amounts = toNumbers(padsOf(graph.call(id), *rank));
  const std::optional<double> value =
      node.input(2) ? uniformValue(graph, node.input(2)) : graph.attributesOf(node).real("value");
  const auto isUsual = [](std::int64_t amount) {
    return amount >= 0 && amount <= std::numeric_limits<std::int32_t>::max();
  };
  // Past 2^53 two different integers would look alike.
  if (!amounts || !value || !std::ranges::all_of(*amounts, isUsual) ||
      (!isFloating(graph.typeOf(node.input(0))) && std::abs(*value) >= 0x1p53))
    return std::nullopt;
  return ConstantPad{std::move(*amounts), *value};
}

std::vector<double> ConstantStep::amounts() const {
  std::vector<double> values = toVector<double>(*constant);
  if (!isInverse) return values;
  for (double& value : values) value = scales ? 1 / value : -value;
  return values;
}

std::optional<ConstantStep> constantStepOf(const Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  ConstantStep step{.scales = node.is("Mul") || node.is("Div"),
                    .isInverse = node.is("Div") || node.is("Sub")};
  if (!step.scales && !step.isInverse && !node.is("Add")) return std::nullopt;
  const int side = step.isInverse || graph.constant(node.input(1)) ? 1 : 0;
  step.constant = graph.constant(node.input(side));
  step.operand = node.input(1 - side);
  if (!step.constant || !isFloating(step.constant->type()) || step.constant->count() == 0 ||
      graph.constant(step.operand) || !node.output(0))
    return std::nullopt;
  return step;
}

std::optional<Outcome> waitForOpset(const Rewriter& graph, std::string_view opType) {
  const int since = OperatorRegistry::standard().find("", opType)->versions.front();
  if (graph.opset() >= since) return std::nullopt;
  return Outcome{
      .reason = fmt::format("{} needs opset {}, and the model has {}", opType, since, graph.opset()),
      .neededOpset = since};
}

bool isModerate(double factor) {
  return std::abs(factor) >= 1e-6 && std::abs(factor) <= 1e6;
}

Tensor roundedTensor(const std::vector<double>& values, const Shape& shape, ElementType type) {
  return convert(Tensor::of(shape, values), type);
}

bool isNormalIn(ElementType type, double number) {
  const double size = std::abs(number);
  if (type == ElementType::Float64) return std::isnormal(number);
  if (type == ElementType::Float16) return size >= 0x1p-14 && size <= 65504;
  return size >= std::numeric_limits<float>::min() && size <= 0x1.FEp127;  // The largest bfloat16.
}

}  // namespace gw
