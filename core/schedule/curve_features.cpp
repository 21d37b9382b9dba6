#include "core/schedule/curve_features.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace gw {
namespace {

/// The indices at which it first turns and last turns, and at which it bends the most.
std::set<std::size_t> cornersOf(std::span<const SchedulePoint> points) {
  constexpr std::size_t kMostOfEach = 5;
  const auto slopeAfter = [&](std::size_t at) {
    return (points[at + 1].value - points[at].value) / (points[at + 1].position - points[at].position);
  };
  std::set<std::size_t> corners;
  std::vector<std::pair<double, std::size_t>> bends;
  for (std::size_t at = 1; at + 1 < points.size(); ++at) {
    const double before = slopeAfter(at - 1);
    const double after = slopeAfter(at);
    if ((before > 0) - (before < 0) != (after > 0) - (after < 0)) {
      if (corners.size() > kMostOfEach) corners.erase(std::prev(corners.end()));
      corners.insert(at);
    }
    bends.emplace_back(-std::abs(after - before), at);
  }
  std::ranges::sort(bends);
  bends.resize(std::min(bends.size(), kMostOfEach));
  for (const auto& bend : bends) corners.insert(bend.second);
  for (const auto& extreme : {std::ranges::max_element(points, {}, &SchedulePoint::value),
                              std::ranges::min_element(points, {}, &SchedulePoint::value)})
    corners.insert(extreme - points.begin());
  return corners;
}

}  // namespace

CurveFeatures::CurveFeatures(std::span<const SchedulePoint> points) : length(points.back().position + 1.0) {
  constexpr std::size_t kSampled = 200;
  const auto [lowest, highest] = std::ranges::minmax(points, {}, &SchedulePoint::value);
  peak = std::max(std::abs(highest.value), std::abs(lowest.value));
  const double first = points.front().value;
  const double last = points.back().value;
  levels_ = {highest.value, lowest.value, first, last, 0};
  lengths_ = {length, length - 1, length + points.back().position - points[points.size() - 2].position - 1};
  for (const double share : {0.0, 0.03, 0.1, 0.2, 0.25, 1.0 / 3, 0.5, 0.75, 1.5})
    lengths_.push_back(share * length);
  ratios_ = {0.1,
             0.5,
             1,
             2,
             3,
             -1,
             first / peak,
             last / peak,
             peak / first,
             first / last,
             (highest.position + 1) / length};

  std::set<std::size_t> sampled;
  double previous = 0;
  for (const std::size_t at : cornersOf(points)) {
    const double position = points[at].position;
    lengths_.insert(lengths_.end(),
                    {position, position - previous, position - highest.position, length - position});
    previous = position;
    sampled.insert({at - std::min<std::size_t>(at, 1), at, std::min(at + 1, points.size() - 1)});
  }
  findDrops(points);
  if (!drops.empty()) {
    lengths_.push_back(drops.front().position);
    ratios_.push_back(drops.front().value);
  }
  for (std::size_t index = 0; index <= kSampled; ++index)
    sampled.insert(index * (points.size() - 1) / kSampled);
  for (const std::size_t at : sampled) sample.push_back(points[at]);
}

/// Each drop's value is its factor. A hand takes a few points to draw one.
void CurveFeatures::findDrops(std::span<const SchedulePoint> points) {
  constexpr std::size_t kMostDrops = 12;
  for (std::size_t start = 0; start + 1 < points.size() && drops.size() < kMostDrops; ++start) {
    std::size_t end = start;
    while (end + 1 < points.size() && points[end + 1].value < 0.99 * points[end].value) ++end;
    const double factor = points[end].value / points[start].value;
    if (end > start && (end == start + 1 || factor < 0.8))
      drops.push_back({points[(start + end + 1) / 2].position, factor});
    start = end;
  }
}

std::vector<double> CurveFeatures::guessesFor(const Parameter& parameter) const {
  using enum Parameter::Type;
  std::vector<double> guesses =
      parameter.type == Level ? levels_ : (parameter.type == Number ? ratios_ : std::vector<double>());
  if (parameter.type == Length || parameter.type == RealLength) guesses = lengths_;
  for (const double steepness : {0.0, 0.5, 2.0, 5.0, 15.0, 50.0}) {
    if (parameter.type == Decay) guesses.push_back(std::exp(-steepness / length));
    if (parameter.type == Slope) guesses.insert(guesses.end(), {steepness / length, -steepness / length});
  }
  if (parameter.type >= Count) guesses = {0, 1, 2, 3};
  if (parameter.fallback) guesses.push_back(*parameter.fallback);
  for (double& guess : guesses) guess = parameter.isWhole() ? std::round(guess) : guess;
  std::erase_if(guesses, [&](double guess) {
    return !std::isfinite(guess) || guess < parameter.least || guess > parameter.most;
  });
  std::ranges::sort(guesses);
  guesses.erase(std::ranges::unique(guesses).begin(), guesses.end());
  return guesses;
}

}  // namespace gw
