#pragma once

#include "core/data/dataset.h"
#include "core/train/settings.h"
#include "core/train/words/embedding_task.h"

namespace gw {

/// Everything that the user chose in the Train workspace, apart from the schedule.
struct TrainChoices {
  bool trainsWords = false;

  DataSource data;
  TrainingSettings network;
  /// For when no schedule gives them; nothing for the updater's own.
  std::optional<double> momentum;
  std::optional<double> decay;

  std::filesystem::path text;
  CorpusOptions corpus;
  EmbeddingSettings words;

  bool operator==(const TrainChoices&) const = default;
};

}  // namespace gw
