#include "core/schedule/presets.h"

#include "core/schedule/editing.h"

namespace gw {

std::vector<NamedSchedule> schedulePresets(const TrainingRun& run) {
  const auto steps = static_cast<double>(run.steps);
  const auto example = [&](std::string_view kind, double peak) {
    return exampleOf(kindNamed(kind), steps, peak);
  };
  const auto fitted = [&](std::string_view kind, std::vector<double> numbers,
                          std::vector<SchedulePoint> points) {
    return stretched(Schedule(kindNamed(kind), std::move(numbers), std::move(points)),
                     steps / kExampleLength);
  };
  return {{"Drawn steps", example("MapSchedule", 0.1)},
          {"Keyframes", example("Keyframes", 0.1)},
          {"Tenfold drops", fitted("MultiStepLR", {0.1, 0.1}, {{333}, {667}})},
          {"Warm-up and cosine", example("get_cosine_with_min_lr_schedule_with_warmup", 3e-4)},
          {"Linear fine-tuning", example("get_linear_schedule_with_warmup", 5e-5)},
          {"Warm-up, stable, decay", example("get_wsd_schedule", 3e-4)},
          {"One cycle", example("OneCycleLR", 0.1)},
          {"Warm restarts", example("CosineAnnealingWarmRestarts", 0.1)},
          {"One-cycle momentum",
           fitted("Keyframes", {},
                  {{0, 0.95, Easing::Cosine}, {300, 0.85, Easing::Cosine}, {1000, 0.95, Easing::Cosine}}),
           ScheduleRole::Momentum},
          {"Rising weight decay",
           fitted("Keyframes", {}, {{0, 0.04, Easing::Cosine}, {1000, 0.4, Easing::Cosine}}),
           ScheduleRole::WeightDecay}};
}

ScheduleSet starterSet() {
  return {.entries = {{"Learning rate", schedulePresets({}).front().schedule}}};
}

}  // namespace gw
