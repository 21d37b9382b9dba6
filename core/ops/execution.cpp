#include "core/ops/execution.h"

#include <algorithm>

#include "core/ops/inference.h"

namespace gw {

int Execution::threadsFor(std::int64_t work) const {
  constexpr std::int64_t kWorkPerThread = 4'000'000;
  return static_cast<int>(std::clamp<std::int64_t>(work / kWorkPerThread, 1, std::max(runtime_.threads, 1)));
}

std::vector<Tensor> Execution::runSubgraph(GraphId id, const std::vector<Tensor>& inputs, int outputs) const {
  subgraph(id, inputs.size(), outputs);
  return runtime_.runSubgraph(id, inputs);
}

Shape Execution::outputShape(int index) const {
  const std::optional<Dims>& inferred = outputs_.at(index).shape;
  std::optional<Shape> shape = inferred ? toNumbers(*inferred) : std::nullopt;
  if (!shape) fail("its inputs do not give output {} a valid shape", index + 1);
  return std::move(*shape);
}

const Tensor& Execution::output(int index) {
  Facts& facts = outputs_.at(index);
  if (!facts.constant) {
    facts.constant = source_ && wants(index) ? source_(index, facts.type, outputShape(index))
                                             : Tensor::allocate(facts.type, outputShape(index));
  }
  return *facts.constant;
}

void Execution::setOutput(int index, Tensor tensor) {
  if (index < outputCount()) outputs_[index].constant = std::move(tensor);
}

std::vector<Tensor> Execution::takeOutputs() {
  std::vector<Tensor> tensors;
  for (int index = 0; index < outputCount(); ++index) {
    if (wants(index) && !outputs_[index].constant) failUnsupported("output {} is not supported", index + 1);
    tensors.push_back(std::move(outputs_[index].constant).value_or(Tensor()));
  }
  return tensors;
}

std::vector<Tensor> evaluate(const OperatorDefinition& definition, const Call& call, const Runtime& runtime,
                             OutputSource source) {
  if (!definition.kernel) failUnsupported("the operator {} is not supported", definition.name);
  const bool hasSubgraphs = definition.bases[0] == &classes::kControlFlow;
  std::vector<Facts> inferred =
      hasSubgraphs ? std::vector<Facts>(call.outputCount()) : inferOutputs(definition, call);
  // The kernel is the authority on contents, and tests hold the shape rule against it.
  for (Facts& facts : inferred) facts.constant.reset();
  Execution execution(call, std::move(inferred), runtime, std::move(source));
  definition.kernel(execution);
  return execution.takeOutputs();
}

void viewOfInput(Execution& op) {
  op.setOutput(0, op.input(0).reshaped(op.outputShape()));
}

}  // namespace gw
