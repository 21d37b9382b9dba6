#include "core/train/loop/plateau.h"

#include <algorithm>
#include <cmath>

namespace gw {

double Plateau::scaleAt(std::int64_t step) const {
  const auto next = std::ranges::upper_bound(cuts, step, {}, &Cut::firstStep);
  return next == cuts.begin() ? 1 : std::prev(next)->scale;
}

void Plateau::noteEpoch(double loss, std::int64_t step, double rate, const PlateauSettings& settings) {
  constexpr double kLeastChange = 1e-8;
  if (!settings.patience) return;
  const bool isBetter = loss < best.value_or(HUGE_VAL) * (1 - settings.threshold);
  if (isBetter) best = loss;
  badEpochs = isBetter || cooldownLeft > 0 ? 0 : badEpochs + 1;
  cooldownLeft = std::max<std::int64_t>(cooldownLeft - 1, 0);
  if (badEpochs <= *settings.patience) return;
  const double old = rate * scaleAt(step);
  const double lowered = std::max(old * settings.factor, settings.leastRate);
  if (old - lowered > kLeastChange) cuts.push_back({step, lowered / rate});
  cooldownLeft = settings.cooldown;
  badEpochs = 0;
}

}  // namespace gw
