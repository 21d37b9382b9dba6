#pragma once

#include "core/train/loop/steered_run.h"
#include "core/train/server/worker_group.h"
#include "core/train/words/embedding_task.h"
#include "core/train/words/word_vectors.h"

namespace gw {

/// Trains word vectors, by sending the shards a message for each stretch of the corpus.
class EmbeddingLoop : public SteeredRun {
 public:
  static constexpr std::int64_t kCheckpointVersion = 1;

  /// Without a schedule the rate falls in a straight line.
  EmbeddingLoop(const std::shared_ptr<const EmbeddingTask>& task, ScheduleSet schedules,
                LoopOptions options = {});

  /// Before the first step. Throws unless the checkpoint is of this text and these settings.
  void resumeFrom(const std::filesystem::path& checkpoint);
  void keepCheckpoint() override;

  /// Every process must call it. Throws a Divergence unless all numbers are finite.
  WordVectors vectors();

 private:
  StepMetrics takeStep(const StepRates& rates, const Progress& progress) override;
  std::string signature() const;

  std::shared_ptr<const EmbeddingTask> task_;
  WorkerGroup shards_;
};

}  // namespace gw
