#include "core/train/loop/rate_range.h"

#include <cmath>

#include "core/base/text.h"
#include "core/train/loop/divergence.h"
#include "core/train/loop/trainer.h"
#include "core/train/loop/updater.h"

namespace gw {

RangeTest runRangeTest(const std::shared_ptr<const TrainingTask>& task, const Progress& progress) {
  constexpr int kSteps = 140;
  constexpr double kFirstRate = 1e-6;
  constexpr double kDecades = 7;
  constexpr int kSettlingSteps = 10;
  const Updater& updater = updaterNamed(task->settings.updater);
  if (!updater.usesRate) failUsage("{} has no learning rate to test", updater.title);
  Trainer trainer(task);
  StepRates rates = updater.defaults;
  BoundedSeries losses;
  RangeTest test;
  const auto lowest = [&] {
    return *std::min_element(test.losses.begin() + kSettlingSteps, test.losses.end(),
                             [](const auto& a, const auto& b) { return a.y < b.y; });
  };
  for (int step = 0; step < kSteps; ++step) {
    progress.report(static_cast<double>(step) / kSteps);
    rates.rate = kFirstRate * std::pow(10, kDecades * step / kSteps);
    try {
      losses.add(rates.rate, trainer
                                 .step(rates, progress.slice(static_cast<double>(step) / kSteps,
                                                             static_cast<double>(step) / kSteps))
                                 .loss);
    } catch (const Divergence&) {
      if (step <= kSettlingSteps) throw;
      break;
    }
    test.losses = smoothed(losses, 0.8);
    if (step > kSettlingSteps && test.losses.back().y > 2 * test.losses[kSettlingSteps].y + 2 * lowest().y)
      break;
  }
  if (lowest().y < 0.95 * test.losses[kSettlingSteps].y)
    test.suggestedRate = roundToDigits(lowest().x / 10, 1);
  return test;
}

Schedule warmUpAndCosine(double peak, const TrainingRun& run) {
  const auto last = static_cast<std::int32_t>(std::max<std::int64_t>(run.steps - 1, 2));
  return {kindNamed("Keyframes"),
          {},
          {{0, roundToDigits(peak / 10, 3), Easing::Linear},
           {std::max(last / 10, 1), peak, Easing::Cosine},
           {last, roundToDigits(peak / 100, 3), Easing::Cosine}}};
}

}  // namespace gw
