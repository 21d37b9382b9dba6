#pragma once

#include <span>
#include <string_view>

#include "core/kernels/updates.h"
#include "core/train/settings.h"

namespace gw {

/// A rule that turns gradients into updates, with its library's defaults.
struct Updater {
  /// How early steps make up for averages that start at zero.
  enum class Correction : std::uint8_t { None, First, Both, BothAndEpsilon };

  /// As `--updater` takes it.
  std::string_view name;
  std::string_view title;
  kernels::UpdateRule rule;
  /// How many numbers it keeps for each weight, and what they start at.
  int moments;
  StepRates defaults;
  double secondDecay = 0;
  double epsilon = 0;
  Correction correction = Correction::None;
  double firstMoment = 0;
  bool usesRate = true;

  bool usesMomentum() const { return defaults.momentum > 0 || rule == kernels::UpdateRule::Momentum; }

  /// For a step counted from 0.
  kernels::UpdateFactors factorsAt(std::int64_t step, const StepRates& rates,
                                   const TrainingSettings& settings, double gradientNorm) const;
};

std::span<const Updater> updaters();

/// In any letter case. Throws a usage error that lists the names.
const Updater& updaterNamed(std::string_view name);

}  // namespace gw
