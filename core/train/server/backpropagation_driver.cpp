#include <cmath>

#include "core/base/stopwatch.h"
#include "core/train/server/network_drivers.h"
#include "core/train/server/parameter_updates.h"
#include "core/train/task/batch_runner.h"
#include "core/train/task/sample_order.h"

namespace gw {
namespace {

class BackpropagationDriver : public TrainingDriver {
 public:
  explicit BackpropagationDriver(const TrainingTask& task) : task_(task) {}

  std::string_view messageType() const override { return BackpropagationMessage::kType; }

  TrainingResult train(const TrainingMessage& given) override {
    const auto& message = dynamic_cast<const BackpropagationMessage&>(given);
    const Stopwatch stopwatch;
    const std::int64_t step = message.key.task;
    const std::span<const std::int64_t> own = partOf(message.samples, transport().rank(), transport().size());
    const auto terms = static_cast<double>(std::max<std::int64_t>(task_.targets.termsIn(message.samples), 1));
    // A worker that updates by its own gradient takes that for the whole batch's.
    const double scale = updates_->sharesUpdates() ? transport().size() : 1;
    const BatchRunner::Work work{own, static_cast<float>(scale / terms),
                                 seedAt(task_.settings.seed, -1 - step), own.data() - message.samples.data(),
                                 message.progress};
    Totals totals =
        findGradients(work, static_cast<float>(own.size()) / static_cast<float>(message.samples.size()));
    totals.loss /= scale;
    const double seconds = stopwatch.seconds();
    const double norm = updates_->finishGradients();
    totals.gradientLength = norm;
    TrainingResult result =
        resultOverWorkers(message.key, std::move(totals), static_cast<double>(own.size()), seconds);
    if (!std::isfinite(result.totals.loss + result.totals.gradientLength))
      throw Divergence(step + 1, firstBadTensor(work));

    result.updateSizes = updates_->apply(step, message.rates, norm);
    for (std::size_t index = 0; index < task_.trained.size(); ++index) {
      if (!std::isfinite(result.updateSizes[index]))
        throw Divergence(step + 1, fmt::format("the update of '{}'", task_.trained[index].name));
    }
    keepStatistics(step);
    return result;
  }

 private:
  void prepare() override {
    updates_.emplace(task_, configuration(), transport(), storage());
    const NamedTensors weights = weightsIn(storage().arrays());
    runner_.emplace(task_, weights, true);
    for (const Trainable& statistic : task_.followed)
      statistics_.push_back(weights.at(statistic.name).writable<float>());
  }

  /// `share` is this worker's part of the batch.
  Totals findGradients(const BatchRunner::Work& work, float share) {
    Totals totals;
    updates_->clearGradients();
    nextStatistics_.clear();
    runner_->run(work, [&](std::span<const BatchRunner::Slice> round) {
      std::vector<std::span<const Tensor>> gradients;
      for (const BatchRunner::Slice& slice : round) {
        gradients.push_back(
            std::span(slice.outputs).subspan(TrainingGraph::kFirstGradient, task_.trained.size()));
        totals.loss += slice.loss();
        runner_->forEachGuess(
            slice, [&](std::int64_t truth, std::int64_t guess) { totals.countGuess(truth, guess); });
      }
      updates_->addGradients(gradients, round.front().samples.size() == work.samples.size());
      // A model with statistics runs as one slice.
      for (const Tensor& statistic : std::span(round.front().outputs).last(statistics_.size())) {
        for (const float number : statistic.values<float>()) nextStatistics_.push_back(share * number);
      }
    });
    return totals;
  }

  void keepStatistics(std::int64_t step) {
    std::size_t count = 0;
    for (const std::span<float> statistic : statistics_) count += statistic.size();
    nextStatistics_.resize(count);
    transport().sum(nextStatistics_);
    auto next = nextStatistics_.begin();
    for (std::size_t index = 0; index < statistics_.size(); ++index) {
      for (float& number : statistics_[index]) number = *next++;
      if (!std::ranges::all_of(statistics_[index], [](float number) { return std::isfinite(number); }))
        throw Divergence(step + 1, fmt::format("the statistic '{}'", task_.followed[index].name));
    }
  }

  /// Any worker's samples may be the cause.
  std::string firstBadTensor(const BatchRunner::Work& work) {
    for (const std::string& found : transport().exchange(runner_->findFirstBadTensor(work))) {
      if (!found.empty()) return found;
    }
    return "the length of the gradient";
  }

  const TrainingTask& task_;
  std::optional<ParameterUpdates> updates_;
  std::optional<BatchRunner> runner_;
  std::vector<std::span<float>> statistics_;
  std::vector<float> nextStatistics_;
};

}  // namespace

std::unique_ptr<TrainingDriver> makeBackpropagationDriver(const TrainingTask& task) {
  return std::make_unique<BackpropagationDriver>(task);
}

}  // namespace gw
