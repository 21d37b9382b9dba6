#include "core/quantize/histogram.h"

#include <algorithm>
#include <bit>

#include <Eigen/Core>

#include "core/base/text.h"

namespace gw {
namespace {

struct Bin {
  double value;
  double count;
};

double squaredErrorOf(const std::vector<Bin>& bins, ValueRange range) {
  const double rounding = std::pow((range.high - range.low) / 255, 2) / 12;
  double error = 0;
  for (const auto& [value, count] : bins) {
    const double beyond = value - std::clamp(value, range.low, range.high);
    error += count * (beyond * beyond + std::min(rounding, value * value));
  }
  return error;
}

/// Draws in one end at a time.
ValueRange leastErrorRange(const std::vector<Bin>& bins, ValueRange seen) {
  constexpr int kTries = 96;
  constexpr double kShrinking = 0.96;
  const ValueRange widest{std::min(seen.low, 0.0), std::max(seen.high, 0.0)};
  ValueRange best = widest;
  double least = squaredErrorOf(bins, best);
  for (double ValueRange::* end : {&ValueRange::high, &ValueRange::low, &ValueRange::high}) {
    ValueRange tried = best;
    tried.*end = widest.*end;
    for (int attempt = 0; attempt < kTries && widest.*end != 0; ++attempt, tried.*end *= kShrinking) {
      if (const double error = squaredErrorOf(bins, tried); error < least)
        std::tie(best, least) = std::pair(tried, error);
    }
  }
  return best;
}

}  // namespace

void StreamingHistogram::add(std::span<const float> values) {
  if (values.empty()) return;
  for (const float value : values) ++counts_[std::bit_cast<std::uint32_t>(value) >> kDroppedBits];
  const Eigen::Map<const Eigen::ArrayXf> array(values.data(), std::ssize(values));
  if (std::isfinite(array.sum())) {
    low_ = std::min(low_, array.minCoeff());
    high_ = std::max(high_, array.maxCoeff());
    return;
  }
  for (const float value : values) {
    if (std::isfinite(value))
      std::tie(low_, high_) = std::pair(std::min(low_, value), std::max(high_, value));
  }
}

TensorProfile StreamingHistogram::profile(double floor) const {
  TensorProfile profile{.seen = low_ <= high_ ? ValueRange{low_, high_} : ValueRange(),
                        .histogram = std::vector<double>(TensorProfile::kBins)};
  const auto [low, high] = profile.seen;
  std::vector<Bin> bins;
  double total = 0;
  for (std::uint32_t index = 0; index < counts_.size(); ++index) {
    if (counts_[index] == 0) continue;
    const auto middle = std::bit_cast<float>((index << kDroppedBits) | (1U << (kDroppedBits - 1)));
    profile.isFinite = profile.isFinite && std::isfinite(middle);
    if (!std::isfinite(middle)) continue;
    bins.push_back({std::clamp<double>(middle, low, high), static_cast<double>(counts_[index])});
    total += bins.back().count;
  }
  double power = 0;
  for (Bin& bin : bins) {
    power += bin.count / total * bin.value * bin.value;
    // At the ends a bin here may be wider than one of those shown, so it is shared among them.
    constexpr int kPieces = 8;
    for (int piece = 0; piece < kPieces; ++piece) {
      const double value = bin.value * (1 + (piece + 0.5 - kPieces / 2.0) / kPieces / 45);
      const double place = high > low ? (value - low) / (high - low) * TensorProfile::kBins : 0;
      profile.histogram[static_cast<std::size_t>(std::clamp<double>(place, 0, TensorProfile::kBins - 1))] +=
          bin.count / total / kPieces;
    }
    bin.value = std::max(bin.value, floor);
  }
  for (double& share : profile.histogram) share = roundToDigits(share, 2);
  profile.rootMeanSquare = std::sqrt(power);
  profile.chosen = leastErrorRange(bins, {std::max(low, floor), high});
  return profile;
}

}  // namespace gw
