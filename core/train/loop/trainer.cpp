#include "core/train/loop/trainer.h"

#include "core/base/stopwatch.h"
#include "core/tensor/convert.h"
#include "core/train/server/network_drivers.h"
#include "core/train/task/sample_order.h"

namespace gw {

Trainer::Trainer(std::shared_ptr<const TrainingTask> task, const Transports& transports)
    : task_(std::move(task)),
      workers_(transports.empty() ? inProcessTransports(task_->settings.workers) : transports,
               {static_cast<int>(task_->settings.threads), task_->settings.sharing}, [this] {
                 TrainingDrivers drivers;
                 for (const auto make : {makeBackpropagationDriver, makeEvaluationDriver})
                   drivers.push_back(make(*task_));
                 return drivers;
               }) {}

std::span<const std::int64_t> Trainer::nextBatch() {
  const std::int64_t perEpoch = task_->run().iterationsPerEpoch();
  if (const std::int64_t epoch = steps_ / perEpoch; std::exchange(orderedEpoch_, epoch) != epoch) {
    order_ = task_->trainingSamples;
    if (task_->settings.shuffles) shuffleSamples(order_, seedAt(task_->settings.seed, epoch));
  }
  const std::int64_t first = steps_ % perEpoch * task_->settings.batch;
  return std::span(order_).subspan(first, std::min(task_->settings.batch, std::ssize(order_) - first));
}

StepMetrics Trainer::step(const StepRates& rates, const Progress& progress) {
  const Stopwatch stopwatch;
  BackpropagationMessage message;
  message.key.task = steps_;
  message.progress = progress;
  message.samples = nextBatch();
  message.rates = rates;
  TrainingResult result = workers_.dispatch(message);
  return {++steps_,
          orderedEpoch_ + 1,
          result.totals.loss,
          result.totals.accuracy(),
          rates,
          static_cast<double>(message.samples.size()) / stopwatch.seconds(),
          std::move(result.workers),
          std::move(result.updateSizes)};
}

Evaluation Trainer::evaluate(std::span<const std::int64_t> samples, const Progress& progress) {
  EvaluationMessage message;
  message.key.task = steps_;
  message.progress = progress;
  message.samples = samples;
  const TrainingResult result = workers_.dispatch(message);
  const Targets& targets = task_->targets;
  return {result.totals.loss,
          result.totals.accuracy(),
          {result.totals.confusion.begin(), result.totals.confusion.end()},
          targets.isRegression()
              ? explainedShare(result.totals.squaredErrors, toVector<double>(rowsOf(targets.values, samples)),
                               targets.countPerSample())
              : std::nullopt};
}

void Trainer::restore(std::int64_t steps, const NamedTensors& arrays) {
  workers_.restore(arrays);
  steps_ = steps;
}

Model Trainer::trainedModel() const {
  return task_->modelWith(weightsIn(workers_.firstStorage().arrays()));
}

}  // namespace gw
