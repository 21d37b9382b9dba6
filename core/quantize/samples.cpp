#include "core/quantize/samples.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/checked_math.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/ops/fact_table.h"
#include "core/run/cost.h"
#include "core/run/trial_inputs.h"
#include "core/run/trial_sizes.h"
#include "core/tensor/convert.h"
#include "core/train/judge/predictions.h"

namespace gw {
namespace {

/// Data is often sorted by class, and the split must be the same each time.
Ints shuffledSamples(std::int64_t first, std::int64_t end) {
  Ints samples(end - first);
  std::iota(samples.begin(), samples.end(), first);
  Random random(1);
  for (std::int64_t index = std::ssize(samples) - 1; index > 0; --index)
    std::swap(samples[index], samples[random.integer(0, index)]);
  return samples;
}

/// With `areFull`, the last is filled up from the start.
std::vector<Ints> inBatches(const Ints& samples, std::int64_t size, bool areFull) {
  std::vector<Ints> batches(ceilDivide(std::ssize(samples), size));
  const std::int64_t count = areFull ? std::ssize(batches) * size : std::ssize(samples);
  for (std::int64_t index = 0; index < count; ++index)
    batches[index / size].push_back(samples[index % std::ssize(samples)]);
  return batches;
}

}  // namespace

SampleSet::SampleSet(const Model& model, const StudySettings& settings, const Bindings& sizes,
                     const ImageDecoder& decodeImage, const Progress& progress)
    : model_(model) {
  if (!settings.data) {
    makeUp(sizes);
    return;
  }
  TrainingSettings{.images = settings.images}.requireValid();
  const std::vector<Port> ports = model.requiredInputs();
  if (ports.empty()) failUnsupported("the model has no input for data");
  data = loadForPrediction(model, *settings.data, decodeImage, progress);
  feeds_ = fitFeeds(model, ports, *data, settings.images, warnings);
  if (ports.front().declared.shape) fixedBatch_ = ports.front().declared.shape->front().number();
  if (fixedBatch_ == 0) fixedBatch_.reset();

  // A test set that comes with the data stays unseen. Otherwise half of the samples do.
  const std::int64_t training = data->size() - data->heldOut;
  Ints toJudge = usableAmong(shuffledSamples(training, data->size()), kMostUnseen, progress);
  Ints toCalibrate = usableAmong(shuffledSamples(0, training),
                                 kMostCalibrating + (toJudge.empty() ? kMostUnseen : 0), progress);
  if (toCalibrate.empty()) fail("{}: every sample has a blank, a NaN or an infinite value", data->title);
  const std::int64_t count = std::ssize(toCalibrate) + std::ssize(toJudge);
  if (toJudge.empty()) {
    const std::int64_t kept = std::min(ceilDivide(count, 2), kMostCalibrating);
    toJudge.assign(toCalibrate.begin() + std::min(kept, count - 1), toCalibrate.end());
    toCalibrate.resize(kept);
  }
  formBatches(toCalibrate, std::move(toJudge));
  addWarnings(count);
}

void SampleSet::makeUp(const Bindings& sizes) {
  calibrating = {{0}, {1}, {2}, {3}};
  unseen = {{4}, {5}, {6}, {7}};
  unseenSizes = sizeCandidates(model_, sizes).front();
  FactTable facts(model_, unseenSizes);
  facts.inferAll();
  flopsPerSample = knownFlopsOf(model_, facts);
  warnings.emplace_back(
      "There is no data, so the model ran on made-up inputs. Real ones may give other figures, and larger "
      "values.");
}

Ints SampleSet::usableAmong(const Ints& candidates, std::int64_t most, const Progress& progress) {
  Ints usable;
  for (auto next = candidates.begin(); next != candidates.end() && std::ssize(usable) < most; ++next) {
    progress.throwIfCancelled();
    bool isFinite = true;
    for (std::size_t index = 0; index < feeds_.size(); ++index) {
      const Tensor sample = feeds_[index].batchOf({&*next, 1});
      isFinite = isFinite && std::ranges::all_of(toVector<float>(sample),
                                                 [](float number) { return std::isfinite(number); });
      if (index == constants_.size()) constants_.emplace_back(sample);
      if (constants_[index] != sample) constants_[index].reset();
    }
    (isFinite ? usable : notFinite_).push_back(*next);
  }
  return usable;
}

bool SampleSet::takesBatchesOf(std::int64_t size) {
  for (const Feed& feed : feeds_) {
    Shape& shape = unseenSizes.inputs[feed.input] = feed.sampleShape;
    shape.insert(shape.begin(), size);
  }
  FactTable facts(model_, unseenSizes);
  facts.inferAll();
  flopsPerSample = knownFlopsOf(model_, facts) / static_cast<double>(size);
  return facts.contradictions().empty();
}

void SampleSet::formBatches(const Ints& toCalibrate, Ints toJudge) {
  constexpr double kFlopsToJudge = 1e11;
  constexpr std::int64_t kElementsPerBatch = 100'000;
  takesBatchesOf(fixedBatch_.value_or(1));
  const auto affordable = static_cast<std::int64_t>(
      std::clamp<double>(kFlopsToJudge / std::max(flopsPerSample, 1.0), 24, kMostUnseen));
  toJudge.resize(std::min(std::ssize(toJudge), affordable));

  std::int64_t size =
      std::clamp<std::int64_t>(kElementsPerBatch / elementCount(feeds_.front().sampleShape), 1, 32);
  while (std::ssize(toJudge) % size != 0) --size;
  size = fixedBatch_.value_or(size);
  if (!takesBatchesOf(size) && !fixedBatch_) takesBatchesOf(size = 1);
  if (std::ssize(toJudge) > size) toJudge.resize(std::ssize(toJudge) / size * size);
  calibrating = inBatches(toCalibrate, size, fixedBatch_.has_value());
  unseen = inBatches(toJudge, size, true);
}

void SampleSet::addWarnings(std::int64_t count) {
  constexpr std::size_t kMostNamed = 5;
  if (count == 1) {
    warnings.push_back(
        fmt::format("{} has one sample, so the model is judged on what it was calibrated on.", data->title));
  } else if (count < kFewSamples) {
    warnings.push_back(fmt::format("{} has only {}. Ranges and figures from fewer than {} are unreliable.",
                                   data->title, formatCount(count, "sample"), kFewSamples));
  }
  std::ranges::sort(notFinite_);
  if (!notFinite_.empty())
    warnings.push_back(fmt::format(
        "Left out for a blank, a NaN or an infinite value: {}.",
        joinFirst(notFinite_, kMostNamed, [&](std::int64_t sample) { return data->nameOf(sample); })));
  for (std::size_t index = 0; index < feeds_.size() && count > 1; ++index) {
    if (constants_[index])
      warnings.push_back(fmt::format("The input '{}' is the same in every sample.", feeds_[index].input));
  }
}

NamedTensors SampleSet::inputsOf(const Batch& batch) const {
  if (!data) return trialInputs(model_, unseenSizes, batch.front());
  NamedTensors inputs;
  for (const Feed& feed : feeds_) inputs[feed.input] = feed.batchOf(batch);
  return inputs;
}

}  // namespace gw
