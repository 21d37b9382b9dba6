#include "core/ops/execution.h"

#include <algorithm>

#include "core/ops/inference.h"

namespace gw {

const Shape& ExpectedOutput::knownShape() const {
  if (!shape) fail("its inputs do not give its output a valid shape");
  return *shape;
}

const Shape& Preparation::tabulatedShape() const {
  constexpr std::int64_t kLongestAxis = std::int64_t{1} << 26U;
  for (const std::int64_t size : outputShape()) {
    if (size > kLongestAxis)
      failUnsupported("an axis of {} is longer than {}, the limit", size, kLongestAxis);
  }
  return outputShape();
}

int Preparation::threadsFor(std::int64_t work) const {
  constexpr std::int64_t kWorkPerThread = 4'000'000;
  return static_cast<int>(std::clamp<std::int64_t>(work / kWorkPerThread, 1, std::max(threads_, 1)));
}

const Tensor& Execution::input(int index) const {
  if (!has(index)) fail("input {} is missing", index + 1);
  return inputs_[index];
}

const Tensor& Execution::output(int index) {
  Tensor& tensor = outputs_.at(index);
  if (!isPresent(tensor)) {
    tensor = source_ && wants(index) ? source_(index, outputType(index), outputShape(index))
                                     : Tensor::allocate(outputType(index), outputShape(index));
  }
  return tensor;
}

void Execution::setOutput(int index, Tensor tensor) {
  if (index < outputCount()) outputs_[index] = std::move(tensor);
}

PreparedNode::PreparedNode(const Call& call, int threads)
    : inputs_(call.inputCount()), threads_(threads), isRunning_(call.isRunning()) {
  const BoundOperator& op = call.boundOperator();
  if (!op.definition->kernel.prepare)
    failUnsupported("the operator {} is not supported", op.definition->name);
  std::vector<int> consulted;
  const Call watched = isRunning_ ? call.forRunning(&consulted) : call;
  // Inferred contents are dropped: the kernel is the authority on them, and tests hold the shape rule against
  // it.
  for (const Facts& facts :
       op.isA(classes::kControlFlow) ? std::vector<Facts>(call.outputCount()) : inferOutputs(watched)) {
    outputs_.push_back({static_cast<bool>(call.node().output(outputs_.size())), facts.type,
                        facts.shape ? toNumbers(*facts.shape) : std::nullopt});
    // A kernel may make tables as large as its result.
    if (const ExpectedOutput& output = outputs_.back(); output.isWanted && output.shape)
      Tensor::requireWithinLimit(output.type, *output.shape);
  }
  step_ = op.definition->kernel.prepare(Preparation(watched, outputs_, threads));
  for (int index = 0; index < call.inputCount(); ++index) {
    if (call.has(index)) inputs_[index] = {call.type(index), call.constant(index)->shape()};
  }
  for (const int index : consulted) {
    constexpr std::size_t kMostComparedBytes = 4096;
    const Tensor& tensor = *call.constant(index);
    isReusable_ = isReusable_ && bitsOf(tensor.type()) > 0 && tensor.bytes().size() <= kMostComparedBytes;
    if (isReusable_) inputs_[index].contents = tensor.bytes();
  }
}

bool PreparedNode::suits(std::span<const Tensor> inputs, int threads) const {
  const auto isLike = [](const Input& known, const Tensor& given) {
    return known.type == given.type() && known.shape == given.shape() &&
           (!known.contents || *known.contents == given.bytes());
  };
  return isReusable_ && threads == threads_ && std::ranges::equal(inputs_, inputs, isLike);
}

std::vector<Tensor> PreparedNode::run(std::span<const Tensor> inputs, const Runtime& runtime,
                                      const OutputSource& source) const {
  Execution execution(inputs, outputs_, runtime, source);
  execution.isRunning_ = isRunning_;
  if (step_->scratchBytes > 0)
    execution.scratch_ = Tensor::allocate(ElementType::UInt8, {step_->scratchBytes});
  step_->run(execution);
  for (int index = 0; index < execution.outputCount(); ++index) {
    if (execution.wants(index) && !isPresent(execution.outputs_[index]))
      failUnsupported("output {} is not supported", index + 1);
  }
  return std::move(execution.outputs_);
}

ConstantInputs::ConstantInputs(std::span<const Tensor> tensors) {
  facts_.reserve(tensors.size());
  for (const Tensor& tensor : tensors)
    pointers_.push_back(isPresent(tensor) ? &facts_.emplace_back(Facts::of(tensor)) : nullptr);
}

std::vector<Tensor> evaluate(const Call& call, const Runtime& runtime) {
  std::vector<Tensor> inputs(call.inputCount());
  for (int index = 0; index < call.inputCount(); ++index) {
    if (call.has(index)) inputs[index] = *call.constant(index);
  }
  return PreparedNode(call, runtime.threads).run(inputs, runtime);
}

void viewOfInput(Execution& op) {
  op.setOutput(0, op.input(0).reshaped(op.outputShape()));
}

}  // namespace gw
