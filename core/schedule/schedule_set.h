#pragma once

#include "core/base/checked_math.h"
#include "core/schedule/schedule.h"

namespace gw {

/// How long training runs, and how its iterations make epochs.
struct TrainingRun {
  std::int64_t steps = 2000;
  /// Zero if it is not known. Iterations and epochs are then not told apart.
  std::int64_t datasetSize = 12'800;
  std::int64_t batchSize = 128;

  bool knowsEpochs() const { return datasetSize > 0; }
  /// A short last batch counts.
  std::int64_t iterationsPerEpoch() const { return knowsEpochs() ? ceilDivide(datasetSize, batchSize) : 1; }
  /// The iterations that one position of a schedule lasts.
  std::int64_t iterationsPer(ScheduleUnit unit) const {
    return unit == ScheduleUnit::Epoch ? iterationsPerEpoch() : 1;
  }
  std::int64_t lengthIn(ScheduleUnit unit) const { return ceilDivide(steps, iterationsPer(unit)); }
  double valueOf(const Schedule& schedule, std::int64_t iteration) const {
    return schedule.valueAt(iteration, iteration / iterationsPerEpoch());
  }
  void requireValid() const {
    if (std::min({steps, datasetSize + 1, batchSize}) < 1 ||
        std::max({steps, datasetSize, batchSize}) > INT32_MAX)
      fail("the run's length, data set and batch must each be from 1 to {}", INT32_MAX);
  }
  bool operator==(const TrainingRun&) const = default;
};

/// A penalty is added to the gradient. Decay is added after the updater, times the rate unless it is
/// unscaled.
enum class ScheduleRole : std::uint8_t { LearningRate, Momentum, WeightDecay, Other, L2, L1, UnscaledDecay };
/// Those that training follows.
inline constexpr std::array kTrainedRoles{ScheduleRole::LearningRate, ScheduleRole::Momentum,
                                          ScheduleRole::WeightDecay,  ScheduleRole::L2,
                                          ScheduleRole::L1,           ScheduleRole::UnscaledDecay};

struct NamedSchedule {
  std::string name;
  Schedule schedule;
  ScheduleRole role = ScheduleRole::LearningRate;
  bool isShown = true;
  /// The places in a DL4J configuration that it is for, as JSON pointers.
  std::vector<std::string> pointers;

  bool operator==(const NamedSchedule&) const = default;
};

struct ScheduleSet {
  TrainingRun run;
  std::vector<NamedSchedule> entries;

  bool operator==(const ScheduleSet&) const = default;
};

/// Sentences on what reading a file assumed or left out.
using Notes = std::vector<std::string>;

}  // namespace gw
