#pragma once

#include <optional>
#include <vector>

#include "core/train/server/training_driver.h"

namespace gw {

struct Evaluation {
  double loss = 0;
  /// Nothing where there are no classes.
  std::optional<double> accuracy;
  /// A row for each true class; empty if there are too many classes.
  std::vector<std::int64_t> confusion;
  /// For a regression whose targets vary, the share of their variance that is explained.
  std::optional<double> r2;
};

/// The epoch with the lowest validation loss.
struct BestEpoch {
  std::int64_t step = 0;
  std::int64_t epoch = 0;
  Evaluation score;
};

/// What one step showed.
struct StepMetrics {
  /// Both count from 1.
  std::int64_t step = 0;
  std::int64_t epoch = 0;
  double loss = 0;
  std::optional<double> accuracy;
  StepRates rates;
  double samplesPerSecond = 0;
  std::vector<WorkerLoad> workers;
  std::vector<double> updateSizes;
  /// After the last step of an epoch.
  std::optional<Evaluation> validation;
};

/// Points in bounded memory. When it is full, neighbours are merged into their means.
class BoundedSeries {
 public:
  static constexpr std::size_t kMostPoints = 1024;

  struct Point {
    double x;
    double y;
    /// How many it is the mean of.
    double count;
  };

  /// Each point's three numbers in turn, as files keep them. Throws unless `add` could have made them.
  static BoundedSeries fromFlattened(std::span<const double> numbers);
  std::vector<double> flattened() const;

  /// A value that is not finite stands for an unknown one, and is left out.
  void add(double x, double y);
  const std::vector<Point>& points() const { return points_; }

 private:
  std::vector<Point> points_;
};

/// A run's curves over its steps.
struct RunHistory {
  BoundedSeries loss;
  BoundedSeries accuracy;
  BoundedSeries rate;
  BoundedSeries throughput;
  BoundedSeries validationLoss;
  BoundedSeries validationAccuracy;
  BoundedSeries validationR2;
  std::optional<BestEpoch> best;

  /// By the names that files give them.
  static constexpr std::array<std::pair<std::string_view, BoundedSeries RunHistory::*>, 7> kCurves{
      {{"loss", &RunHistory::loss},
       {"accuracy", &RunHistory::accuracy},
       {"rate", &RunHistory::rate},
       {"throughput", &RunHistory::throughput},
       {"validation_loss", &RunHistory::validationLoss},
       {"validation_accuracy", &RunHistory::validationAccuracy},
       {"validation_r2", &RunHistory::validationR2}}};

  void add(const StepMetrics& metrics);
  bool isBeatenBy(const Evaluation& score) const;
};

/// A moving average that keeps `smoothing`, from 0 to below 1, of itself at each point.
std::vector<BoundedSeries::Point> smoothed(const BoundedSeries& series, double smoothing);

}  // namespace gw
