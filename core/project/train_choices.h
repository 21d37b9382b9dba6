#pragma once

#include <cmath>

#include "core/base/error.h"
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
  /// Which weights of a run are saved, judged and predicted with.
  bool keepsBest = true;

  std::filesystem::path text;
  CorpusOptions corpus;
  EmbeddingSettings words;

  /// Throws a usage error.
  void requireValid() const {
    network.requireValid();
    words.requireValid();
    const auto isBelow = [](std::optional<double> number, double limit) {
      return !number || (*number >= 0 && *number < limit);
    };
    if (!isBelow(momentum, 1)) failUsage("the momentum must be from 0 to below 1");
    if (!isBelow(decay, HUGE_VAL)) failUsage("the weight decay must not be negative");
  }
  bool operator==(const TrainChoices&) const = default;
};

/// The shapes that the Train workspace fits to a run, or a copy of what the Schedules workspace holds.
enum class RateForm : std::uint8_t { WarmUpAndCosine, Linear, Constant, Drops, Drawn };

}  // namespace gw
