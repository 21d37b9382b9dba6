#include "core/train/loop/metrics.h"

#include <cmath>

#include "core/base/error.h"

namespace gw {
namespace {

BoundedSeries::Point merged(const BoundedSeries::Point& a, const BoundedSeries::Point& b) {
  const double share = b.count / (a.count + b.count);
  return {a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.count + b.count};
}

}  // namespace

BoundedSeries BoundedSeries::fromFlattened(std::span<const double> numbers) {
  BoundedSeries series;
  for (std::size_t at = 0; at + 2 < numbers.size() && series.points_.size() < kMostPoints; at += 3) {
    const Point point{numbers[at], numbers[at + 1], numbers[at + 2]};
    if (std::abs(point.x) < 1e19 && std::isfinite(point.y) && point.count >= 1 && point.count < 1e19)
      series.points_.push_back(point);
  }
  if (3 * series.points_.size() != numbers.size()) fail("a curve is damaged");
  return series;
}

std::vector<double> BoundedSeries::flattened() const {
  std::vector<double> numbers;
  for (const Point& point : points_) numbers.insert(numbers.end(), {point.x, point.y, point.count});
  return numbers;
}

void BoundedSeries::add(double x, double y) {
  if (!std::isfinite(y)) return;
  const auto lastIsFull = [&] { return points_.empty() || points_.back().count >= points_.front().count; };
  if (points_.size() >= kMostPoints && lastIsFull()) {
    for (std::size_t index = 0; index < points_.size() / 2; ++index)
      points_[index] = merged(points_[2 * index], points_[2 * index + 1]);
    points_.resize(points_.size() / 2);
  }
  if (lastIsFull()) return points_.push_back({x, y, 1});
  points_.back() = merged(points_.back(), {x, y, 1});
}

void RunHistory::add(const StepMetrics& metrics) {
  const auto step = static_cast<double>(metrics.step);
  loss.add(step, metrics.loss);
  rate.add(step, metrics.rates.rate);
  throughput.add(step, metrics.samplesPerSecond);
  if (metrics.accuracy) accuracy.add(step, *metrics.accuracy);
  if (!metrics.validation) return;
  const Evaluation& score = *metrics.validation;
  validationLoss.add(step, score.loss);
  validationAccuracy.add(step, score.accuracy.value_or(NAN));
  validationR2.add(step, score.r2.value_or(NAN));
  if (isBeatenBy(score)) best = {metrics.step, metrics.epoch, {score.loss, score.accuracy, {}, score.r2}};
}

bool RunHistory::isBeatenBy(const Evaluation& score) const {
  return score.loss < (best ? best->score.loss : HUGE_VAL);
}

std::vector<BoundedSeries::Point> smoothed(const BoundedSeries& series, double smoothing) {
  std::vector<BoundedSeries::Point> points = series.points();
  double sum = 0;
  double weight = 0;
  for (BoundedSeries::Point& point : points) {
    sum = smoothing * sum + point.y * point.count;
    weight = smoothing * weight + point.count;
    point.y = sum / weight;
  }
  return points;
}

}  // namespace gw
