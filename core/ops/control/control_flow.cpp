#include <algorithm>

#include "core/ops/families.h"
#include "core/ops/inference.h"
#include "core/ops/support/compose.h"
#include "core/ops/support/numeric.h"

namespace gw {
namespace {

using namespace classes;

/// What holds for a value that may be either of two.
Facts eitherOf(const Facts& a, const Facts& b) {
  Facts common{a.type == b.type ? a.type : ElementType::Undefined};
  if (!a.shape || !b.shape || a.shape->size() != b.shape->size()) return common;
  common.shape.emplace();
  std::ranges::transform(*a.shape, *b.shape, std::back_inserter(*common.shape),
                         [](const Dim& x, const Dim& y) { return x.equals(y) ? x : Dim(); });
  return common;
}

GraphId branchOf(const Attributes& node, bool condition) {
  return node.required<GraphId>(condition ? "then_branch" : "else_branch");
}

void inferIf(Inference& op) {
  const auto outputsOf = [&](bool condition) {
    return op.inferSubgraph(branchOf(op, condition), {}, op.outputCount());
  };
  const Tensor* condition = op.constant(0);
  const std::vector<Facts> first = outputsOf(!condition || toScalar(*condition) != 0);
  const std::vector<Facts> second = condition ? first : outputsOf(false);
  for (int output = 0; output < op.outputCount(); ++output)
    op.set(output, eitherOf(first[output], second[output]));
}

Step runIf(const Preparation& node) {
  const std::array branches{branchOf(node, false), branchOf(node, true)};
  for (const GraphId branch : branches) node.subgraph(branch, 0, node.outputCount());
  return [=](Execution& op) {
    const std::vector<Tensor> results =
        op.runtime().runSubgraph(branches.at(toScalar(op.input(0)) != 0 ? 1 : 0), {});
    for (int output = 0; output < op.outputCount(); ++output) op.setOutput(output, results[output]);
  };
}

/// The body's outputs in every iteration. Its inputs [first, first + carried) are fed from its outputs from
/// `firstOutput` on, so they are widened until they cover those. They are left in `inputs`.
std::vector<Facts> inferIterations(Inference& op, std::vector<Facts>& inputs, int first, int carried,
                                   int firstOutput) {
  if (carried < 0 || carried > op.outputCount()) fail("its inputs and outputs do not match its body");
  for (Facts& input : inputs) input = eitherOf(input, input);
  for (;;) {
    std::vector<Facts> outputs =
        op.inferSubgraph(op.required<GraphId>("body"), inputs, firstOutput + op.outputCount());
    const std::vector<Facts> before = inputs;
    for (int index = 0; index < carried; ++index)
      inputs[first + index] = eitherOf(inputs[first + index], outputs[firstOutput + index]);
    if (inputs == before) {
      for (int index = 0; index < carried; ++index) op.set(index, inputs[first + index]);
      return outputs;
    }
  }
}

Facts stackedFacts(const Facts& element, const Dim& count, std::int64_t axis) {
  Facts stacked{element.type, element.shape};
  if (stacked.shape)
    stacked.shape->insert(stacked.shape->begin() + normalizeAxis(axis, std::ssize(*stacked.shape) + 1),
                          count);
  return stacked;
}

/// Runtimes pass the iteration number as a scalar or as a vector of one, whichever the body declares.
std::optional<Shape> counterShape(const Call& op) {
  const std::optional<Dims>& declared =
      op.subgraph(op.required<GraphId>("body"), 1, 0).inputs[0].declared.shape;
  return declared ? std::optional(Shape(declared->size(), 1)) : std::nullopt;
}

void inferLoop(Inference& op) {
  const int carried = std::max(op.inputCount() - 2, 0);
  const std::optional<Shape> counter = counterShape(op);
  std::vector<Facts> inputs{{ElementType::Int64, counter ? std::optional(toDims(*counter)) : std::nullopt},
                            {ElementType::Bool}};
  for (int index = 0; index < carried; ++index) inputs.push_back(op.facts(2 + index));
  const std::vector<Facts> outputs = inferIterations(op, inputs, 2, carried, 1);
  for (int index = carried; index < op.outputCount(); ++index)
    op.set(index, stackedFacts(outputs[1 + index], {}, 0));
}

/// Without an iteration only the body's declaration can give the other sizes.
Tensor emptyScan(const TensorType& declared, std::int64_t axis) {
  const Facts stacked = stackedFacts({declared.element, declared.shape.value_or(Dims())}, 0, axis);
  Shape shape;
  for (const Dim& size : *stacked.shape) shape.push_back(size.number().value_or(0));
  return zeros(declared.element, std::move(shape));
}

/// `ports` are the outputs of the body that stand for the node's.
void finishIterations(Execution& op, std::span<const Port> ports, const std::vector<Tensor>& carried,
                      std::vector<std::vector<Tensor>> scans, const Ints& axes) {
  const int count = static_cast<int>(carried.size());
  for (int index = 0; index < count; ++index) op.setOutput(index, carried[index]);
  for (int index = 0; index < std::ssize(scans); ++index) {
    op.setOutput(count + index, scans[index].empty()
                                    ? emptyScan(ports[count + index].declared, axes[index])
                                    : Compose(op).stack(std::move(scans[index]), axes[index]));
  }
}

Step runLoop(const Preparation& node) {
  const GraphId body = node.required<GraphId>("body");
  const std::vector<Port> ports =
      node.subgraph(body, std::max(node.inputCount(), 2), 1 + node.outputCount()).outputs;
  const Shape counter = counterShape(node).value_or(Shape());
  return [=](Execution& op) {
    const double most = op.has(0) ? toScalar(op.input(0)) : HUGE_VAL;
    Tensor condition = op.has(1) ? op.input(1) : Tensor::scalar(true);
    std::vector<Tensor> carried;
    for (int input = 2; input < op.inputCount(); ++input) carried.push_back(op.input(input));
    if (std::ssize(carried) > op.outputCount()) fail("it carries more values than it has outputs");
    std::vector<std::vector<Tensor>> scans(op.outputCount() - carried.size());
    for (std::int64_t iteration = 0; static_cast<double>(iteration) < most && toScalar(condition) != 0;
         ++iteration) {
      std::vector<Tensor> inputs{Tensor::scalar(iteration).reshaped(counter), condition};
      inputs.insert(inputs.end(), carried.begin(), carried.end());
      const std::vector<Tensor> results = op.runtime().runSubgraph(body, inputs);
      condition = results[0];
      std::copy_n(results.begin() + 1, carried.size(), carried.begin());
      for (std::size_t index = 0; index < scans.size(); ++index)
        scans[index].push_back(results[1 + carried.size() + index]);
    }
    finishIterations(op, std::span(ports).subspan(1), carried, std::move(scans), Ints(op.outputCount()));
  };
}

struct ScanLayout {
  explicit ScanLayout(const Call& op) {
    const std::int64_t inputs = op.integer("num_scan_inputs");
    if (inputs < 1 || inputs > op.inputCount() || op.inputCount() - inputs > op.outputCount())
      fail("num_scan_inputs is {}", inputs);
    carried = op.inputCount() - static_cast<int>(inputs);
    const auto listOf = [&](const char* name, std::int64_t count) {
      Ints list = op.valueOr(name, Ints(count));
      if (std::ssize(list) != count) fail("{} has {} entries, but needs {}", name, list.size(), count);
      return list;
    };
    inputAxes = listOf("scan_input_axes", inputs);
    inputsReversed = listOf("scan_input_directions", inputs);
    outputAxes = listOf("scan_output_axes", op.outputCount() - carried);
    outputsReversed = listOf("scan_output_directions", op.outputCount() - carried);
    for (int index = 0; index < inputs; ++index) {
      if (const Dims* shape = op.shape(carried + index)) {
        inputAxes[index] = normalizeAxis(inputAxes[index], std::ssize(*shape));
        length = unify(length, (*shape)[inputAxes[index]], "the lengths of the scanned inputs");
      }
    }
  }

  int carried = 0;
  Dim length;
  Ints inputAxes;
  Ints inputsReversed;
  Ints outputAxes;
  Ints outputsReversed;
};

void inferScan(Inference& op) {
  const ScanLayout layout(op);
  std::vector<Facts> inputs;
  for (int index = 0; index < op.inputCount(); ++index) {
    std::optional<Dims>& shape = inputs.emplace_back(op.facts(index)).shape;
    if (index >= layout.carried && shape)
      shape->erase(shape->begin() + layout.inputAxes[index - layout.carried]);
  }
  const std::vector<Facts> outputs = inferIterations(op, inputs, 0, layout.carried, 0);
  for (int index = layout.carried; index < op.outputCount(); ++index) {
    op.set(index, stackedFacts(outputs[index], layout.length, layout.outputAxes[index - layout.carried]));
  }
}

Step runScan(const Preparation& node) {
  const ScanLayout layout(node);
  const std::int64_t length = *layout.length.number();
  const GraphId body = node.required<GraphId>("body");
  const std::vector<Port> ports = node.subgraph(body, node.inputCount(), node.outputCount()).outputs;
  return [=](Execution& op) {
    std::vector<Tensor> carried;
    carried.reserve(layout.carried);
    for (int input = 0; input < layout.carried; ++input) carried.push_back(op.input(input));
    std::vector<std::vector<Tensor>> scans(layout.outputAxes.size(), std::vector<Tensor>(length));
    for (std::int64_t step = 0; step < length; ++step) {
      const auto position = [&](std::int64_t isReversed) {
        return isReversed != 0 ? length - 1 - step : step;
      };
      std::vector<Tensor> inputs = carried;
      for (int index = 0; index < std::ssize(layout.inputAxes); ++index) {
        inputs.push_back(Compose(op).at(op.input(layout.carried + index), layout.inputAxes[index],
                                        position(layout.inputsReversed[index])));
      }
      const std::vector<Tensor> results = op.runtime().runSubgraph(body, inputs);
      std::copy_n(results.begin(), carried.size(), carried.begin());
      for (std::size_t index = 0; index < scans.size(); ++index)
        scans[index][position(layout.outputsReversed[index])] = results[carried.size() + index];
    }
    finishIterations(op, ports, carried, std::move(scans), layout.outputAxes);
  };
}

}  // namespace

void addControlFlow(OperatorRegistry& ops) {
  const Family family{ops, {.bases = {&kControlFlow}}};
  const std::vector<int> versions{1, 11, 13, 16, 19, 21, 23, 24, 25};
  family.add("If", versions,
             {.inputs = "condition",
              .attributes = "then_branch else_branch: graph",
              .shapeRule = inferIf,
              .kernel = runIf});
  family.add("Loop", versions,
             {.inputs = "count? condition?",
              .attributes = "body: graph",
              .shapeRule = inferLoop,
              .kernel = runLoop});
  family.add("Scan", {9, 11, 16, 19, 21, 23, 24, 25},
             {.inputs = "inputs...",
              .attributes = "body: graph, num_scan_inputs: int, scan_input_axes scan_input_directions "
                            "scan_output_axes scan_output_directions: ints?",
              .shapeRule = inferScan,
              .kernel = runScan});
}

}  // namespace gw
