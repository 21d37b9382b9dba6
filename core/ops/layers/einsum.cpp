#include <algorithm>
#include <map>

#include "core/ops/families.h"
#include "core/ops/gradients/rules.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

/// One label per axis. The axes behind an ellipsis get control characters, counted from the right.
struct Equation {
  std::vector<std::string> inputs;
  std::string output;
  std::map<char, Dim> sizes;
};

constexpr std::int64_t kMostEllipsisAxes = 30;

std::string withoutEllipsis(std::string term, std::int64_t axes) {
  const std::size_t dots = term.find("...");
  if (dots == std::string::npos) return term;
  if (axes < 0 || axes > kMostEllipsisAxes) fail("the term '{}' does not fit its input", term);
  std::string labels;
  for (std::int64_t axis = axes; axis > 0; --axis) labels += static_cast<char>(axis);
  return term.replace(dots, 3, labels);
}

/// Every input's rank must be known.
Equation parseEquation(const Call& op) {
  std::string text = op.required<std::string>("equation");
  std::erase(text, ' ');
  const std::size_t arrow = text.find("->");
  const std::string left = text.substr(0, arrow);
  if (std::ranges::count(left, ',') + 1 != op.inputCount())
    fail("the equation does not have {} terms", op.inputCount());
  Equation equation;
  for (std::size_t start = 0; start <= left.size();) {
    const std::size_t end = std::min(left.find(',', start), left.size());
    const Dims& shape = *op.shape(static_cast<int>(equation.inputs.size()));
    const std::string term = left.substr(start, end - start);
    const std::string& labels =
        equation.inputs.emplace_back(withoutEllipsis(term, std::ssize(shape) - std::ssize(term) + 3));
    if (labels.size() != shape.size())
      fail("the term '{}' does not fit the shape {}", term, formatDims(shape));
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      Dim& size = equation.sizes.try_emplace(labels[axis], 1).first->second;
      size = broadcast(size, shape[axis]);
    }
    start = end + 1;
  }
  std::string output = "...";
  for (const auto& entry : equation.sizes) {
    if (std::ranges::count(left, entry.first) == 1) output += entry.first;
  }
  const std::int64_t hidden = std::ranges::count_if(
      equation.sizes, [](const auto& entry) { return entry.first > 0 && entry.first <= kMostEllipsisAxes; });
  equation.output = withoutEllipsis(arrow == std::string::npos ? output : text.substr(arrow + 2), hidden);
  for (const char label : equation.output) {
    if (!equation.sizes.contains(label) || std::ranges::count(equation.output, label) > 1)
      fail("the equation's output is not valid");
  }
  return equation;
}

Dims shapeOf(const Equation& equation, const std::string& labels) {
  Dims shape;
  for (const char label : labels) shape.push_back(equation.sizes.at(label));
  return shape;
}

void inferEinsum(Inference& op) {
  for (int input = 0; input < op.inputCount(); ++input) {
    if (!op.shape(input)) return;
  }
  const Equation equation = parseEquation(op);
  op.setShape(0, shapeOf(equation, equation.output));
}

struct Labelled {
  Tensor tensor;
  std::string labels;
};

/// Reorders to the labels of `groups`, with one axis per group. A repeated label takes the diagonal.
Tensor arranged(const Equation& equation, const Labelled& x, const std::vector<std::string>& groups) {
  std::string order;
  Shape grouped;
  for (const std::string& group : groups) {
    order += group;
    grouped.push_back(elementCount(*toNumbers(shapeOf(equation, group))));
  }
  const Ints own = broadcastStrides(x.tensor.shape(), x.tensor.shape());
  Ints strides(order.size());
  for (std::size_t axis = 0; axis < own.size(); ++axis) strides.at(order.find(x.labels[axis])) += own[axis];
  Tensor result = Tensor::allocate(x.tensor.type(), grouped);
  copyStrided(x.tensor, 0, strides, *toNumbers(shapeOf(equation, order)), result);
  return result;
}

/// Each step multiplies the running result by the next input, as one batched matrix product.
Step einsum(const Preparation& node) {
  const Equation equation = parseEquation(node);
  return [=](Execution& op) {
    const Compose compose(op);
    Labelled result{compose.input(0), equation.inputs[0]};
    for (int input = 1; input < std::max(op.inputCount(), 2); ++input) {
      const Labelled next = input < op.inputCount() ? Labelled{compose.input(input), equation.inputs[input]}
                                                    : Labelled{scalarLike(result.tensor, 1), ""};
      std::string needed = equation.output;
      for (int later = input + 1; later < op.inputCount(); ++later) needed += equation.inputs[later];
      std::string batch;
      std::string rows;
      std::string columns;
      std::string summed;
      for (const auto& entry : equation.sizes) {
        const auto isIn = [&](const std::string& labels) {
          return labels.find(entry.first) != std::string::npos;
        };
        if (!isIn(result.labels) && !isIn(next.labels)) continue;
        std::string& kept = !isIn(next.labels) ? rows : (isIn(result.labels) ? batch : columns);
        (isIn(needed) ? kept : summed) += entry.first;
      }
      const Tensor product = compose("MatMul", {arranged(equation, result, {batch, rows, summed}),
                                                arranged(equation, next, {batch, summed, columns})});
      result.labels = batch.append(rows).append(columns);
      result.tensor = product.reshaped(*toNumbers(shapeOf(equation, result.labels)));
    }
    compose.finish(0, arranged(equation, result, {equation.output}));
  };
}

}  // namespace

void addEinsum(OperatorRegistry& ops) {
  Family{ops}.add("Einsum", {12},
                  {.bases = {&classes::kLayer},
                   .inputs = "a b? c?",
                   .attributes = "equation: string",
                   .shapeRule = inferEinsum,
                   .kernel = einsum,
                   .gradient = {gradients::einsum, GradientRule::kAllInputs}});
}

}  // namespace gw
