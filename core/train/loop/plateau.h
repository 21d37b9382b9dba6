#pragma once

#include "core/train/settings.h"

namespace gw {

/// What ReduceLROnPlateau remembers.
struct Plateau {
  /// From a step on, the schedule's rate is taken times a scale.
  struct Cut {
    std::int64_t firstStep = 0;
    double scale = 1;
  };

  std::optional<double> best;
  std::int64_t badEpochs = 0;
  std::int64_t cooldownLeft = 0;
  std::vector<Cut> cuts;

  double scaleAt(std::int64_t step) const;
  /// Before `step`, at which the schedule itself gives `rate`.
  void noteEpoch(double loss, std::int64_t step, double rate, const PlateauSettings& settings);
};

}  // namespace gw
