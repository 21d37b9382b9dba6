#include "core/train/words/embedding_loop.h"

#include <cmath>

#include "core/tensor/strided.h"
#include "core/train/loop/divergence.h"
#include "core/train/network/weight_roles.h"
#include "core/train/server/word_drivers.h"

namespace gw {
namespace {

ScheduleSet withRate(ScheduleSet set, const TrainingRun& run) {
  set.entries.push_back({"Learning rate", linearDecay(EmbeddingSettings::kDefaultRate, run)});
  return set;
}

}  // namespace

EmbeddingLoop::EmbeddingLoop(const std::shared_ptr<const EmbeddingTask>& task, ScheduleSet schedules,
                             LoopOptions options)
    : SteeredRun({withRate(std::move(schedules), task->run()), task->run(), {}}, std::move(options)),
      task_(task),
      shards_(this->options().transports.empty() ? inProcessTransports(task->settings().shards)
                                                 : this->options().transports,
              {}, [this] { return makeWordDrivers(*task_); }) {}

StepMetrics EmbeddingLoop::takeStep(const StepRates& rates, const Progress& progress) {
  if (isCheckpointDue(std::ssize(task_->corpus().words) * task_->settings().width)) keepCheckpoint();
  const Stopwatch stopwatch;
  const std::int64_t first = stepsDone() % run().iterationsPerEpoch() * run().batchSize;
  WordsMessage message(task_->settings().method);
  message.key.task = stepsDone();
  message.progress = progress;
  message.tokens =
      std::span(task_->corpus().tokens).subspan(first, std::min(run().batchSize, run().datasetSize - first));
  message.rate = rates.rate;
  TrainingResult result = shards_.dispatch(message);
  if (std::isnan(result.totals.loss)) throw Divergence(stepsDone() + 1, "the table of word vectors");
  return {.loss = result.totals.loss / result.totals.examples,
          .rates = rates,
          .samplesPerSecond = static_cast<double>(message.tokens.size()) / stopwatch.seconds(),
          .workers = std::move(result.workers)};
}

std::string EmbeddingLoop::signature() const {
  const EmbeddingSettings& s = task_->settings();
  std::uint64_t text = 0;
  for (const std::int32_t token : task_->corpus().tokens)
    text = text * 1'000'003 + static_cast<std::uint32_t>(token);
  return fmt::format(
      "{}, width {}, window {}, {} negatives, tree {}, subsampling {}, seed {}, {} shards, frame {}, text "
      "{:x}",
      kEmbeddingMethodNames.at(static_cast<std::size_t>(s.method)), s.width, s.window, s.negatives,
      s.usesTree, s.subsampling, s.seed, shards_.size(), s.frame, text);
}

void EmbeddingLoop::keepCheckpoint() {
  noteCheckpoint();
  if (options().checkpointFile.empty()) return;
  NamedTensors arrays = shards_.snapshot();
  if (!std::ranges::all_of(arrays, [](const auto& entry) { return isFinite(entry.second); }))
    throw Divergence(stepsDone(), "the table of word vectors");
  arrays.insert({{"word_vectors_version", Tensor::scalar(kCheckpointVersion)},
                 {"steps", Tensor::scalar(stepsDone())},
                 {"settings", Tensor::scalar(signature())}});
  if (options().writesFiles()) saveNpz(arrays, options().checkpointFile);
}

void EmbeddingLoop::resumeFrom(const std::filesystem::path& checkpoint) {
  const NamedTensors arrays = loadNpz(checkpoint);
  explainFailure([&] { return checkpoint.string(); },
                 [&] {
                   const auto scalar = [&](const std::string& name) {
                     if (!arrays.contains(name) || arrays.at(name).count() != 1)
                       fail("it is not a checkpoint of word vectors");
                     return arrays.at(name);
                   };
                   if (scalar("word_vectors_version") != Tensor::scalar(kCheckpointVersion))
                     fail("it needs a newer Graphwright");
                   if (const std::string then = scalar("settings").values<std::string>().front();
                       then != signature())
                     fail("it is of {}; this run is of {}", then, signature());
                   shards_.restore(arrays);
                   resumeAt(std::max<std::int64_t>(scalar("steps").values<std::int64_t>().front(), 0), {});
                 });
}

WordVectors EmbeddingLoop::vectors() {
  const std::int64_t words = std::ssize(task_->corpus().words);
  const std::int64_t width = task_->settings().width;
  WordVectors result{task_->corpus().words, Tensor::allocate(ElementType::Float32, {words, width})};
  const NamedTensors arrays = shards_.snapshot();
  for (int shard = 0; shard < shards_.size(); ++shard) {
    const Tensor& own = arrays.at(WorkerGroup::keyOfOwn(shard, kWordVectorsKey));
    const std::int64_t first = firstColumnOf(shard, shards_.size(), width);
    const std::int64_t columns = firstColumnOf(shard + 1, shards_.size(), width) - first;
    for (std::int64_t word = 0; word < words; ++word)
      copyElements(own, word * own.shape()[1], result.vectors, word * width + first, columns);
  }
  if (!isFinite(result.vectors)) throw Divergence(stepsDone(), "the table of word vectors");
  return result;
}

}  // namespace gw
