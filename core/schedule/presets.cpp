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

NamedSchedule presetFor(const ScheduleSet& set, std::size_t index, ScheduleUnit unit) {
  const auto peakIn = [&](const NamedSchedule& entry) {
    return peakOf(entry.schedule, static_cast<double>(set.run.lengthIn(entry.schedule.unit())));
  };
  NamedSchedule preset = schedulePresets(set.run).at(index);
  if (!set.run.knowsEpochs()) preset.schedule = preset.schedule.withUnit(unit);
  double shown = 0;
  for (const NamedSchedule& entry : set.entries) {
    if (entry.isShown && entry.role == preset.role) shown = std::max(shown, peakIn(entry));
  }
  if (shown > 0 && preset.role != ScheduleRole::Momentum)
    preset.schedule = scaledBy(preset.schedule, shown / peakIn(preset));
  return preset;
}

ScheduleSet starterSet(const TrainingRun& run) {
  return {run, {{"Learning rate", schedulePresets(run).front().schedule}}};
}

}  // namespace gw
