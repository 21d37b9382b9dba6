#include "ui/common/scale.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "ui/common/painting.h"
#include "ui/common/text.h"

namespace gw {

double Scale::fractionOf(double value) const {
  if (!isLog) return (value - low) / (high - low);
  return value > 0 ? std::log(value / low) / std::log(high / low) : 0;
}

double Scale::valueAt(double fraction) const {
  return isLog ? low * std::pow(high / low, fraction) : low + fraction * (high - low);
}

std::vector<double> Scale::ticks(double count, bool areWhole) const {
  std::vector<double> values;
  const auto add = [&](double value) {
    if (fractionOf(value) > -1e-9 && fractionOf(value) < 1 + 1e-9) values.push_back(roundToDigits(value, 12));
  };
  count = std::max(count, 2.0);
  if (const double decades = std::log10(high / low); isLog && decades >= 1) {
    const auto stride = static_cast<int>(std::ceil(decades / count));
    for (auto power = static_cast<int>(std::floor(std::log10(low) / stride)) * stride;
         power <= std::log10(high); power += stride) {
      for (const double factor : {1, 2, 5}) {
        if (factor == 1 || 3 * decades <= count) add(factor * std::pow(10.0, power));
      }
    }
    return values;
  }
  const double step = std::max(roundStep((high - low) / count), areWhole ? 1.0 : 0.0);
  for (int tick = 0; tick <= count + 1; ++tick) add((std::floor(low / step) + tick) * step + 0.0);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

Scale Scale::zoomed(double factor, double fraction) const {
  return {valueAt(fraction - fraction / factor), valueAt(fraction + (1 - fraction) / factor), isLog};
}

double byteUnitFor(double largest) {
  double unit = 1;
  while (largest >= 4096 * unit) unit *= 1024;
  return unit;
}

QString unitNameOf(double bytes) {
  return qt(formatBytes(static_cast<std::int64_t>(bytes))).section(' ', 1);
}

Scale roundScale(double low, double high) {
  if (!std::isfinite(high - low) || low > high) return {};
  const double span = std::max({high - low, 1e-3 * std::abs(high), 1e-12});
  const double step = roundStep(span / 10);
  return {std::floor(low / step) * step, std::ceil((low + span) / step) * step};
}

}  // namespace gw
