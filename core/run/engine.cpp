#include "core/run/engine.h"

#include "core/base/random.h"

namespace gw {

void Engine::prepare(const NamedTensors& inputs, const RunOptions& options) {
  const auto isLike = [](const auto& known, const auto& given) {
    return known.first == given.first && known.second.first == given.second.type() &&
           known.second.second == given.second.shape();
  };
  if (threads_ == options.threads && std::ranges::equal(types_, inputs, isLike)) return;
  threads_.reset();
  lowered_.reset();
  requireInputsFit(model_, inputs);
  try {
    lowered_ = lower(model_, inputs, {options.threads, defaultsChange_, options.progress});
  } catch (const Error&) {
    // The executor runs what has no fixed steps, and says best what is wrong with the rest.
    lowered_.reset();
  }
  types_.clear();
  for (const auto& [name, tensor] : inputs) types_[name] = {tensor.type(), tensor.shape()};
  threads_ = options.threads;
}

std::vector<Tensor> Engine::runInPlace(const NamedTensors& inputs, RunOptions options,
                                       const AfterStep& afterStep) {
  prepare(inputs, options);
  if (!lowered_) {
    if (afterStep)
      options.afterNode = [&](NodeId id, const std::vector<Tensor>&, double seconds) {
        afterStep({&id, 1}, seconds);
      };
    return executor_.runInPlace(inputs, options);
  }
  const FusedProgram& steps = lowered_->program;
  for (const auto& [name, slot] : lowered_->inputs)
    std::ranges::copy(inputs.at(name).bytes(), static_cast<char*>(steps.tensor(slot).writableData()));
  Random random(options.seed);
  steps.run(options.progress, random,
            afterStep
                ? [&](const FusedProgram::Step& step, double seconds) { afterStep(step.covers, seconds); }
                : FusedProgram::AfterStep());
  std::vector<Tensor> outputs;
  outputs.reserve(lowered_->outputs.size());
  for (const Slot slot : lowered_->outputs) outputs.push_back(steps.tensor(slot));
  return outputs;
}

NamedTensors Engine::run(const NamedTensors& inputs, const RunOptions& options) {
  prepare(inputs, options);
  if (!lowered_) return executor_.run(inputs, options);
  const std::vector<Tensor> results = runInPlace(inputs, options);
  NamedTensors outputs;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Tensor& result = results[index];
    outputs[model_.value(model_.graph().outputs[index].value).name] =
        bitsOf(result.type()) > 0 ? Tensor::copyOf(result.type(), result.shape(), result.bytes()) : result;
  }
  return outputs;
}

}  // namespace gw
