#include "core/run/evidence.h"

#include <cmath>

#include "core/graph/traversal.h"
#include "core/ops/parameters.h"
#include "core/tensor/convert.h"

namespace gw {
namespace {

bool drawsRandomValues(const Model& model, const Node& node) {
  if (node.is("Dropout")) {
    if (!node.input(2)) return false;
    const Value& mode = model.value(node.input(2));
    const StoredTensorPtr fixed =
        mode.isConstant()
            ? mode.weight
            : (mode.producer && model.node(mode.producer).is("Constant") ? tensorOf(model.node(mode.producer))
                                                                         : nullptr);
    return !fixed || std::ranges::any_of(fixed->tensor.bytes(), [](char byte) { return byte != 0; });
  }
  std::vector<GraphId> inner = node.subgraphs();
  if (const Function* function = model.calledFunction(node)) inner.push_back(function->body);
  bool draws = operatorOf(model, node).isA(classes::kRandom);
  for (const GraphId graph : inner) {
    for (const NodeId id : sortedNodes(model, graph))
      draws = draws || drawsRandomValues(model, model.node(id));
  }
  return draws;
}

}  // namespace

std::set<std::string> randomValuesOf(const Model& model) {
  std::set<std::string> names;
  for (const NodeId id : sortedNodes(model)) {
    const Node& node = model.node(id);
    const auto isRandom = [&](ValueId input) { return names.contains(model.value(input).name); };
    if (!drawsRandomValues(model, node) &&
        (names.empty() || std::ranges::none_of(dependencies(model, node), isRandom)))
      continue;
    for (const ValueId output : node.outputs) {
      if (output) names.insert(model.value(output).name);
    }
  }
  return names;
}

void Evidence::add(const Tensor& value) {
  const std::vector<double> numbers =
      isNumeric(value.type()) ? toVector<double>(value) : std::vector<double>(value.count());
  const bool isFinite = std::ranges::any_of(numbers, [](double number) { return std::isfinite(number); });
  hasElements_ = hasElements_ || value.count() > 0;
  if (!isFinite) return;
  varies_ = varies_ || (last_ && *last_ != value);
  isUniform_ = numbers.size() > 1 && isNumeric(value.type()) &&
               std::ranges::count(numbers, numbers[0]) == std::ssize(numbers);
  last_ = value;
  ++finiteRuns_;
}

std::string Evidence::weakness(bool modelHasInputs) const {
  if (!hasElements_) return "empty";
  if (finiteRuns_ == 0) return "NaN or infinite";
  const bool isConstant = !modelHasInputs || (finiteRuns_ > 1 ? !varies_ : isUniform_);
  return isConstant ? "constant" : "";
}

}  // namespace gw
