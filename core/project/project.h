#pragma once

#include "core/project/model_choices.h"
#include "core/project/train_choices.h"
#include "core/train/loop/checkpoint.h"
#include "core/train/words/word_vectors.h"

namespace gw {

/// A run as a project keeps it.
struct StoredRun {
  enum class End : std::uint8_t { Stopped, Finished, Diverged };

  /// Random. With the steps it names the file of the result, which therefore never changes.
  std::uint64_t id = 0;
  std::string name;
  End end = End::Stopped;
  bool isShown = true;
  std::int64_t steps = 0;
  std::int64_t totalSteps = 0;
  RunHistory history;
  std::optional<Evaluation> validation;
  std::vector<std::string> classNames;
  /// Zero if it is not known.
  std::int64_t stepsPerEpoch = 0;
  /// What runs are compared by, under the names that the list shows.
  std::map<std::string, std::string> facts;

  /// The result is one of these, or neither for a run in another process.
  std::shared_ptr<const Checkpoint> checkpoint;
  std::shared_ptr<const WordVectors> vectors;
  /// Set while the result has not been read, so that saving again does not forget it.
  std::filesystem::path resultFile;
  std::filesystem::path dataPath;

  /// All else follows from the steps.
  bool operator==(const StoredRun& other) const {
    return std::tie(id, name, end, isShown, steps) ==
           std::tie(other.id, other.name, other.end, other.isShown, other.steps);
  }
};

/// What the Train workspace holds.
struct Training {
  /// Enough to compare; with them go the weights that they hold.
  static constexpr std::size_t kMostRuns = 20;

  TrainChoices choices;
  RateForm form = RateForm::WarmUpAndCosine;
  /// Nothing while it is the usual one for the task.
  std::optional<ScheduleSet> schedule;
  std::vector<StoredRun> runs;
  /// Of the task that is not chosen: networks and word vectors each have their own.
  RateForm parkedForm = RateForm::WarmUpAndCosine;
  std::optional<ScheduleSet> parkedSchedule;

  bool operator==(const Training&) const = default;
};

/// Everything that the user chose or made, in all four workspaces.
struct Project {
  static constexpr int kVersion = 3;
  static constexpr const char* kExtension = ".gwproject";

  ModelChoices model;
  std::optional<ScheduleSet> schedules;
  Training training;
  /// In a copy that is kept against a crash, the project file that it stands for.
  std::filesystem::path recovers;

  bool operator==(const Project&) const = default;
};

}  // namespace gw
