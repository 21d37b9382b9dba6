#include "core/run/fidelity.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gw {

void QualityBar::requireValid() const {
  for (const double share : {mostLoss, leastAgreement, mostError}) {
    if (std::isnan(share) || share < 0 || share > 1)
      failUsage("a loss, an agreement and an error lie from 0 to 100%");
  }
}

double Damage::strainOn(const QualityBar& bar) const {
  const auto against = [](double amount, double most) { return amount > 0 ? amount / most : 0; };
  return std::max({against(loss, bar.mostLoss), against(disagreement, 1 - bar.leastAgreement),
                   against(error, bar.mostError)});
}

std::string Damage::shortfallAt(const QualityBar& bar) const {
  std::vector<std::string> parts;
  const auto add = [&](const char* what, double amount, double most) {
    if (amount > most)
      parts.push_back(fmt::format("{} {} where {} is allowed", what, formatShare(amount), formatShare(most)));
  };
  add("accuracy falls by", loss, bar.mostLoss);
  add("answers may change in", disagreement, 1 - bar.leastAgreement);
  add("an output is off by", error, bar.mostError);
  return join(parts, ", and ");
}

double Fidelity::worstNoise() const {
  return parts.empty() ? 0 : std::ranges::max(parts, {}, &PartFidelity::noise).noise;
}

std::string Fidelity::summary() const {
  std::string text = formatNoise(worstNoise()) + (parts.size() > 1 ? " at worst" : "");
  std::optional<double> agreement;
  for (const PartFidelity& part : parts) {
    if (part.agreement) agreement = std::min(agreement.value_or(1), *part.agreement);
  }
  return agreement ? fmt::format("{}, {} agree", text, formatShare(*agreement)) : text;
}

std::string formatNoise(double noise) {
  if (noise == 0) return "exact";
  return std::isfinite(noise) ? fmt::format("{} dB", std::lround(-10 * std::log10(noise))) : "no signal";
}

std::string formatShare(double share) {
  if (!std::isfinite(share)) return "unknown";
  if (share == 0 || share >= 0.01) return fmt::format("{:.1f}%", 100 * share);
  return share < 1e-5 ? "<0.001%" : fmt::format("{}%", roundToDigits(100 * share, 2));
}

}  // namespace gw
