#pragma once

#include "core/data/dataset.h"
#include "core/graph/model.h"
#include "core/train/loop/metrics.h"
#include "core/train/loop/steered_schedules.h"

namespace gw {

/// All that a run needs to go on as if it had never stopped, apart from the data itself.
struct Checkpoint {
  static constexpr int kVersion = 2;
  static constexpr const char* kExtension = ".gwcheckpoint";

  /// As it was opened. Null in the file of a model with more than a GiB of weights.
  std::shared_ptr<const Model> model;
  std::string modelName;
  DataSource data;
  std::uint64_t dataFingerprint = 0;
  TrainingSettings settings;
  /// How many are done.
  std::int64_t steps = 0;
  ScheduleSet schedules;
  std::vector<SteeredSchedules::Stretch> pastSchedules;
  RunHistory history;
  /// The workers' storage.
  NamedTensors arrays;
  /// Of the history's best epoch, without those that were frozen. Null if there is none.
  std::shared_ptr<const NamedTensors> bestWeights;
  Plateau plateau;
  std::uint64_t runId = 0;

  /// Throws if the run was on other data.
  void requireData(const Dataset& given, std::uint64_t fingerprint) const;
};

/// Whatever interrupts it, the file is whole: the old one or the new one.
void saveCheckpoint(const Checkpoint& checkpoint, const std::filesystem::path& path);

/// Errors name the file.
Checkpoint loadCheckpoint(const std::filesystem::path& path);

}  // namespace gw
