#pragma once

#include <QString>

#include "core/project/project.h"
#include "core/train/session/training_session.h"
#include "core/train/task/task.h"
#include "ui/train/run_facts.h"

namespace gw {

/// What is known of a run, kept after it has ended so that it can be compared and saved.
struct RunRecord {
  QString name;
  RunState state = RunState::Paused;
  bool isShown = true;
  /// Stays with it when others are removed.
  std::size_t colorIndex = 0;
  /// Null for word vectors, for a run in another process and for one that came from a project.
  std::shared_ptr<const TrainingTask> task;
  RunReadings readings;
  std::vector<std::string> classNames;
  /// As in a stored run.
  std::uint64_t id = 0;
  std::filesystem::path resultFile;
  std::filesystem::path dataPath;
  std::int64_t stepsPerEpoch = 0;
  RunFacts facts;
  /// Whether it was hidden for a run that it cannot be compared with, and not by the user.
  bool isSetAside = false;

  /// One that is still going is stored as if it had stopped at its checkpoint, so that curves and weights
  /// agree.
  StoredRun stored() const;
  static RunRecord of(const StoredRun& run);

  bool isActive() const { return state == RunState::Running || state == RunState::Paused; }
};

}  // namespace gw
