#include "core/schedule/fitting.h"

#include <map>

#include <Eigen/Cholesky>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/schedule/curve_features.h"
#include "core/schedule/editing.h"
#include "core/schedule/handles.h"

namespace gw {
namespace {

double highestOf(std::span<const SchedulePoint> points) {
  double peak = 0;
  for (const SchedulePoint& point : points) peak = std::max(peak, std::abs(point.value));
  return peak > 0 ? peak : 1;
}

/// The root of the mean square; infinite where the schedule has no value.
double missOf(const Schedule& schedule, std::span<const SchedulePoint> points) {
  double sum = 0;
  for (const SchedulePoint& point : points) {
    const double miss = schedule.valueAt(point.position) - point.value;
    sum += miss * miss;
  }
  return std::isfinite(sum) ? std::sqrt(sum / static_cast<double>(points.size())) : HUGE_VAL;
}

/// Whole lengths, jumps and periods leave no slope to follow, so guesses from the curve's features alternate
/// with damped Gauss-Newton steps.
class KindFitter {
 public:
  KindFitter(const ScheduleKind& kind, const CurveFeatures& features)
      : features_(features), best_(exampleOf(kind, std::max(features.length, 4.0), features.peak)) {
    if (kind.points == ScheduleKind::Points::Milestones) best_ = best_.withPoints(features.drops);
    for (std::size_t index = 0; index < kind.parameters.size(); ++index) {
      const Parameter& parameter = kind.parameters[index];
      if (std::isnan(parameter.example) || parameter.name.ends_with("momentum")) continue;
      free_.push_back(index);
      guesses_[index] = features.guessesFor(parameter);
    }
  }

  /// The search is on the features' sample, and only the last touches on all points.
  Schedule fit(std::span<const SchedulePoint> all) {
    std::vector<Schedule> results;
    for (const Schedule& start : starts()) results.push_back(settledFrom(start));
    Schedule closest = std::ranges::min(results, {}, [&](const Schedule& one) { return missOf(one, all); });
    // One that is close may have settled beside the answer, with two numbers making up for each other.
    Random random(2);
    double miss = missOf(closest, all);
    for (std::size_t kick = 0;
         kick < 4 * free_.size() && miss > 1e-9 * features_.peak && miss < 0.08 * features_.peak; ++kick) {
      const Schedule other = settledFrom(shuffled(closest, 0.3, random));
      if (missOf(other, all) < miss) closest = other;
      miss = missOf(closest, all);
    }
    startFrom(closest, all);
    descend();
    roundOff();
    return best_;
  }

 private:
  const Parameter& parameter(std::size_t index) const { return best_.kind().parameters[index]; }

  Schedule with(const Schedule& schedule, std::size_t index, double number) const {
    const Parameter& own = parameter(index);
    if (!std::isfinite(number)) return schedule;
    return schedule.withNumber(index,
                               std::clamp(own.isWhole() ? std::round(number) : number, own.least, own.most));
  }

  void startFrom(const Schedule& schedule, std::span<const SchedulePoint> points) {
    points_ = points;
    best_ = schedule;
    miss_ = missOf(best_, points);
  }

  bool offer(const Schedule& schedule) {
    const double miss = missOf(schedule, points_);
    if (miss >= miss_) return false;
    best_ = schedule;
    miss_ = miss;
    return true;
  }

  /// Each number becomes one of its guesses with that chance.
  Schedule shuffled(Schedule schedule, double chance, Random& random) const {
    for (const std::size_t index : free_) {
      if (!guesses_.at(index).empty() && random.chance(chance))
        schedule = with(schedule, index, random.pick(guesses_.at(index)));
    }
    return schedule;
  }

  Schedule settledFrom(const Schedule& start) {
    startFrom(start, features_.sample);
    for (int round = 0; round < 4; ++round) {
      const double before = miss_;
      tryGuesses();
      descend();
      if (miss_ >= 0.98 * before) break;
    }
    return best_;
  }

  /// The kind's example, and the best few of many seeded combinations of guesses.
  std::vector<Schedule> starts() const {
    constexpr std::size_t kMostStarts = 5;
    Random random(1);
    std::multimap<double, Schedule> ranked;
    for (std::size_t trial = 0; trial < 60 * free_.size(); ++trial) {
      const Schedule schedule = shuffled(best_, 0.7, random);
      if (const double miss = missOf(schedule, features_.sample); !ranked.contains(miss))
        ranked.emplace(miss, schedule);
    }
    std::vector<Schedule> chosen{best_};
    for (auto next = ranked.begin(); next != ranked.end() && chosen.size() < kMostStarts; ++next)
      chosen.push_back(next->second);
    return chosen;
  }

  void tryGuesses() {
    for (const std::size_t index : free_) {
      for (const double guess : guesses_.at(index)) offer(with(best_, index, guess));
    }
  }

  /// Lengths move by whole steps, and the other numbers follow them.
  void descend() {
    std::vector<std::size_t> moving = free_;
    std::erase_if(moving,
                  [this](std::size_t index) { return parameter(index).type >= Parameter::Type::Count; });
    followSlopes(moving);
    for (const std::size_t index : moving) {
      if (parameter(index).type < Parameter::Type::Length) continue;
      for (auto stride = static_cast<std::int64_t>(features_.length / 32) + 1; stride > 0; stride /= 2) {
        for (const std::int64_t step : {stride, -stride})
          offer(with(best_, index, best_.numbers()[index] + static_cast<double>(step)));
      }
    }
    std::erase_if(moving,
                  [this](std::size_t index) { return parameter(index).type >= Parameter::Type::Length; });
    followSlopes(moving);
  }

  void followSlopes(const std::vector<std::size_t>& moving) {
    const auto count = std::ssize(moving);
    double damping = 1e-3;
    for (int round = 0; round < 25 && count > 0 && std::isfinite(miss_) && miss_ > 0; ++round) {
      Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(count, count);
      Eigen::VectorXd pull = Eigen::VectorXd::Zero(count);
      addNormalEquations(moving, normal, pull);
      const double before = miss_;
      for (; damping < 1e4; damping *= 10) {
        Eigen::MatrixXd damped = normal;
        damped.diagonal() *= 1 + damping;
        const Eigen::VectorXd step = damped.ldlt().solve(pull);
        Schedule moved = best_;
        for (Eigen::Index at = 0; at < count; ++at)
          moved = with(moved, moving[at], best_.numbers()[moving[at]] + step[at]);
        if (offer(moved)) break;
      }
      damping /= 100;
      if (miss_ > 0.999 * before) return;
    }
  }

  void addNormalEquations(const std::vector<std::size_t>& moving, Eigen::MatrixXd& normal,
                          Eigen::VectorXd& pull) const {
    std::vector<std::pair<Schedule, double>> nudged;
    for (const std::size_t index : moving) {
      const Parameter& own = parameter(index);
      const double number = best_.numbers()[index];
      const double usual = own.type == Parameter::Type::Level
                               ? features_.peak
                               : (own.type == Parameter::Type::Number ? 1 : 1 / features_.length);
      double step =
          own.type >= Parameter::Type::Length
              ? 1
              : 1e-6 * (own.type == Parameter::Type::Decay ? usual : std::max(std::abs(number), usual));
      if (number + step > own.most) step = -step;
      nudged.emplace_back(with(best_, index, number + step), step);
    }
    std::vector<double> slopes(moving.size());
    for (const SchedulePoint& point : points_) {
      const double value = best_.valueAt(point.position);
      for (Eigen::Index row = 0; row < pull.size(); ++row) {
        slopes[row] = (nudged[row].first.valueAt(point.position) - value) / nudged[row].second;
        pull[row] += slopes[row] * (point.value - value);
        // The solver reads only the lower half.
        for (Eigen::Index column = 0; column <= row; ++column)
          normal(row, column) += slopes[row] * slopes[column];
      }
    }
  }

  /// To the library's default or the fewest digits that are hardly worse.
  void roundOff() {
    const double allowed = 1.03 * miss_ + 1e-9 * features_.peak;
    for (const std::size_t index : free_) {
      const double number = best_.numbers()[index];
      std::vector<double> rounder{parameter(index).fallback.value_or(kUnset)};
      if (parameter(index).type == Parameter::Type::Level) rounder.push_back(0);
      for (int digits = 1; digits < 12; ++digits) rounder.push_back(roundToDigits(number, digits));
      const auto found = std::ranges::find_if(rounder, [&](double one) {
        return !std::isnan(one) && missOf(with(best_, index, one), points_) <= allowed;
      });
      if (found != rounder.end()) best_ = with(best_, index, *found);
    }
  }

  const CurveFeatures& features_;
  std::vector<std::size_t> free_;
  std::map<std::size_t, std::vector<double>> guesses_;
  std::span<const SchedulePoint> points_;
  Schedule best_;
  double miss_ = HUGE_VAL;
};

std::vector<SchedulePoint> atMost(std::size_t most, std::span<const SchedulePoint> points) {
  const std::size_t count = std::min(most, points.size());
  std::vector<SchedulePoint> some(count);
  for (std::size_t index = 0; index < count; ++index)
    some[index] = points[index * (points.size() - 1) / (count - 1)];
  return some;
}

}  // namespace

ScheduleFit::ScheduleFit(Schedule fitted, std::span<const SchedulePoint> points)
    : schedule(std::move(fitted)), typicalError(missOf(schedule, points) / highestOf(points)) {
  for (const SchedulePoint& point : points)
    largestError = std::max(largestError, std::abs(schedule.valueAt(point.position) - point.value));
  largestError /= highestOf(points);
}

std::string ScheduleFit::errorText() const {
  if (largestError < 1e-12) return "exact";
  return fmt::format("off by {}% of the peak, and at most {}%",
                     formatNumber(roundToDigits(100 * typicalError, 2)),
                     formatNumber(roundToDigits(100 * largestError, 2)));
}

std::vector<SchedulePoint> pointsToFit(const Schedule& schedule, const TrainingRun& run) {
  constexpr std::size_t kLeastLogged = 10;
  constexpr std::int64_t kMostTaken = 100'000;
  std::vector<SchedulePoint> points;
  if (schedule.kind().points == ScheduleKind::Points::Steps && schedule.points().size() >= kLeastLogged) {
    points = schedule.points();
  } else {
    const std::int64_t length = run.lengthIn(schedule.unit());
    for (std::int64_t position = 0; position < length; position += ceilDivide(length, kMostTaken))
      points.push_back({static_cast<std::int32_t>(position),
                        run.valueOf(schedule, position * run.iterationsPer(schedule.unit()))});
  }
  std::erase_if(points,
                [](const SchedulePoint& point) { return point.position < 0 || !std::isfinite(point.value); });
  return points;
}

std::vector<ScheduleFit> closestKinds(std::span<const SchedulePoint> points, ScheduleUnit unit,
                                      ScheduleKind::Family preferred, const Progress& progress) {
  if (points.size() < 3) fail("a fit needs at least 3 values");
  const CurveFeatures features(points);
  if (features.peak < 1e-100 || features.peak > 1e100) fail("a fit needs a peak from 1e-100 to 1e100");
  if (features.length > kLastPosition / 2) fail("a fit takes positions up to {}", formatCount(INT32_MAX / 2));
  std::vector<SchedulePoint> some = atMost(2000, points);
  some.insert(some.end(), features.sample.begin(), features.sample.end());
  std::vector<ScheduleFit> fits;
  for (const ScheduleKind& kind : scheduleKinds()) {
    progress.report(static_cast<double>(&kind - scheduleKinds().data()) /
                    static_cast<double>(scheduleKinds().size()));
    if (kind.family < ScheduleKind::Family::Nd4j || kind.parts != ScheduleKind::Parts::None) continue;
    fits.emplace_back(KindFitter(kind, features).fit(some).withUnit(unit), points);
  }
  std::erase_if(fits, [](const ScheduleFit& fit) { return !std::isfinite(fit.typicalError); });
  std::ranges::stable_sort(fits, {}, [&](const ScheduleFit& fit) {
    const bool isOfOtherLibrary = (fit.schedule.kind().family == ScheduleKind::Family::Nd4j) !=
                                  (preferred == ScheduleKind::Family::Nd4j);
    const auto freedoms = static_cast<double>(fit.schedule.numbers().size() + fit.schedule.points().size());
    return (fit.typicalError + 1e-7) * (1 + 0.04 * freedoms) * (isOfOtherLibrary ? 1.15 : 1);
  });
  return fits;
}

Schedule mapThrough(std::span<const SchedulePoint> points, ScheduleUnit unit, double tolerance) {
  const double slack = tolerance * highestOf(points);
  std::vector<SchedulePoint> steps;
  for (auto next = points.begin(); next != points.end();) {
    const std::int32_t position = steps.empty() ? 0 : next->position;
    double low = next->value;
    double high = low;
    for (; next != points.end() && std::max(high, next->value) - std::min(low, next->value) <= 2 * slack;
         ++next) {
      low = std::min(low, next->value);
      high = std::max(high, next->value);
    }
    steps.push_back({position, roundestBetween(std::max(low, high - slack), std::min(high, low + slack))});
  }
  return Schedule::map(unit, std::move(steps));
}

Schedule keyframesThrough(std::span<const SchedulePoint> points, ScheduleUnit unit, double tolerance) {
  const double slack = tolerance * highestOf(points);
  std::vector<SchedulePoint> kept{{0, points.front().value, Easing::Linear}};
  // The slopes from the last keyframe that pass close enough to every point since.
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
  for (std::size_t at = points.front().position == 0 ? 1 : 0; at < points.size(); ++at) {
    const auto slopeTo = [&](double offset) {
      return (points[at].value + offset - kept.back().value) / (points[at].position - kept.back().position);
    };
    if (slopeTo(0) < least || slopeTo(0) > most) {
      kept.push_back({points[at - 1].position, points[at - 1].value, Easing::Linear});
      least = -HUGE_VAL;
      most = HUGE_VAL;
    }
    least = std::max(least, slopeTo(-slack));
    most = std::min(most, slopeTo(slack));
  }
  if (points.back().position > 0)
    kept.push_back({points.back().position, points.back().value, Easing::Linear});
  return Schedule(kindNamed("Keyframes"), {}, std::move(kept)).withUnit(unit);
}

}  // namespace gw
