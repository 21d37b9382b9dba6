#include "core/train/settings.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/train/loop/updater.h"

namespace gw {

std::size_t indexNamed(std::span<const std::string_view> names, std::string_view name,
                       std::string_view what) {
  const auto found = std::ranges::find(names, columnKey(name), columnKey);
  if (found == names.end()) failUsage("there is no {} '{}'; choose one of {}", what, name, join(names, ", "));
  return found - names.begin();
}

void TrainingSettings::requireValid() const {
  updaterNamed(updater);
  if (std::min(batch, epochs) < 1 || std::max(batch, epochs) > INT32_MAX)
    failUsage("the batch size and the epochs must each be from 1 to {}", INT32_MAX);
  if (std::min(threads, workers) < 1 || std::max(threads, workers) > kMostThreads ||
      threads * workers > 4 * kMostThreads)
    failUsage("threads and workers must each be from 1 to {}, and come to at most {} together", kMostThreads,
              4 * kMostThreads);
  if (validation && (std::isnan(*validation) || *validation < 0 || *validation >= 1))
    failUsage("the validation share must be from 0 to below 1");
  for (const double number : {l1, l2, clipNorm, clipValue}) {
    if (!std::isfinite(number) || number < 0) failUsage("penalties and clipping limits must be zero or more");
  }
  if (std::min({patience, plateau.patience.value_or(0), plateau.cooldown}) < 0)
    failUsage("a patience or a cooldown must not be negative");
  const auto isShare = [](double number) { return number >= 0 && number < 1; };
  if (!isShare(plateau.factor) || !isShare(plateau.threshold) || !isShare(plateau.leastRate))
    failUsage("a plateau's factor, threshold and least rate must each be from 0 to below 1");
  if (images.cropPadding < 0 || images.cropPadding > 4096)
    failUsage("the padding of a crop must be from 0 to 4,096");
  const auto isFiniteNumber = [](double number) { return std::isfinite(number); };
  if (!std::ranges::all_of(images.mean, isFiniteNumber) ||
      !std::ranges::all_of(images.deviation,
                           [](double number) { return number > 0 && std::isfinite(number); }))
    failUsage("the means of images must be finite, and their deviations above zero");
}

Loss lossNamed(std::string_view name) {
  return static_cast<Loss>(indexNamed(kLossNames, name, "loss"));
}

UpdateSharing updateSharingNamed(std::string_view name) {
  return static_cast<UpdateSharing>(indexNamed(kUpdateSharingNames, name, "sharing mode"));
}

}  // namespace gw
