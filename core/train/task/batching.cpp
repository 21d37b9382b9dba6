#include "core/train/task/batching.h"

#include <cmath>

#include "core/run/executor.h"
#include "core/train/network/forward_graph.h"

namespace gw {
namespace {

class Predictor {
 public:
  Predictor(const TrainableModel& model, const std::vector<Feed>& feeds, std::int64_t batch,
            const Progress& progress)
      : feeds_(feeds), batch_(batch), progress_(progress) {
    ForwardOptions options{batch};
    for (const Feed& feed : feeds) options.sampleShapes.push_back(feed.sampleShape);
    model_ = buildForwardGraph(model, options, progress).model;
  }

  /// For the samples from `first` on, starting over if the data runs out.
  Tensor operator()(std::int64_t first) const {
    Ints samples;
    for (std::int64_t index = first; index < first + batch_; ++index)
      samples.push_back(index % feeds_.front().sampleCount);
    NamedTensors inputs;
    for (const Feed& feed : feeds_) inputs[feed.input] = feed.batchOf(samples);
    return Executor(model_).runInPlace(inputs, {.progress = progress_}).front();
  }

 private:
  const std::vector<Feed>& feeds_;
  std::int64_t batch_;
  Progress progress_;
  Model model_;
};

/// Rounding may differ with the batch size, but by far less than two batches differ from each other.
bool isJoinedFrom(const Tensor& whole, const Tensor& firstHalf, const Tensor& secondHalf) {
  const std::int64_t half = firstHalf.count();
  if (whole.count() != 2 * half || secondHalf.count() != half) return false;
  double error = 0;
  double contrast = 0;
  double size = 0;
  for (std::int64_t index = 0; index < half; ++index) {
    const double first = firstHalf.values<float>()[index];
    const double second = secondHalf.values<float>()[index];
    error += std::abs(whole.values<float>()[index] - first) +
             std::abs(whole.values<float>()[half + index] - second);
    contrast += std::abs(first - second);
    size += std::abs(first);
  }
  return error <= 1e-3 * contrast + 1e-5 * size;
}

Shape predictionsPerSample(const Tensor& predictions, std::int64_t batch) {
  if (predictions.rank() > 0 && predictions.shape().front() == batch) return sampleShapeOf(predictions);
  if (batch == 1) return predictions.shape();
  failUnsupported("for {} samples the model gives {}, whose first axis is not the batch", batch,
                  formatShape(predictions.shape()));
}

}  // namespace

Batching probeBatching(const TrainableModel& model, const std::vector<Feed>& feeds,
                       const Progress& progress) {
  const std::optional<std::int64_t> exported = model.exportedBatch();
  const std::int64_t size = exported.value_or(2);
  const Predictor predict(model, feeds, size, progress);
  const Tensor first = predict(0);
  Batching batching{.predictions = predictionsPerSample(first, size)};
  try {
    batching.keepsSamplesApart =
        isJoinedFrom(Predictor(model, feeds, 2 * size, progress)(0), first, predict(size));
  } catch (const Error&) {
    batching.keepsSamplesApart = false;
    batching.onlySize = size;
  }
  if (!batching.keepsSamplesApart && exported) batching.onlySize = exported;
  return batching;
}

}  // namespace gw
