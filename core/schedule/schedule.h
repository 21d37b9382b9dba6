#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>

#include "core/schedule/kind.h"

namespace gw {

/// Which counter a schedule follows.
enum class ScheduleUnit : std::uint8_t { Iteration, Epoch };

/// How a keyframe's value gets to the next one's.
enum class Easing : std::uint8_t { Step, Linear, Cosine, Exponential };
inline constexpr std::array<std::string_view, 4> kEasingNames{"step", "linear", "cosine", "exponential"};

struct SchedulePoint {
  std::int32_t position = 0;
  double value = 0;
  Easing easing = Easing::Step;

  /// Unlike ==, this finds a NaN equal to itself, so that an untouched schedule never counts as edited.
  bool operator==(const SchedulePoint& other) const;
};

/// The way from a composition down to one of its parts.
using PartPath = std::vector<std::size_t>;

/// A value for each position. Edits return a new schedule, and throw if they would break a rule of its kind.
class Schedule {
 public:
  static constexpr std::int64_t kMostPoints = 1'000'000;
  static constexpr int kDeepestNesting = 16;

  /// One number for each of the kind's parameters. The points may come in any order.
  Schedule(const ScheduleKind& kind, std::vector<double> numbers, std::vector<SchedulePoint> points = {},
           std::vector<Schedule> parts = {});
  static Schedule map(ScheduleUnit unit, std::vector<SchedulePoint> points);

  const ScheduleKind& kind() const { return *kind_; }
  /// Parts follow the counter of the whole.
  ScheduleUnit unit() const { return unit_; }
  const std::vector<double>& numbers() const { return numbers_; }
  double number(std::string_view name) const { return numbers_.at(kind_->indexOf(name).value()); }
  template <std::size_t Count>
  std::array<double, Count> first() const {
    std::array<double, Count> leading{};
    std::copy_n(numbers_.begin(), Count, leading.begin());
    return leading;
  }
  /// By ascending position.
  const std::vector<SchedulePoint>& points() const { return *points_; }
  const std::vector<Schedule>& parts() const { return parts_; }
  /// Null if there is no such part.
  const Schedule* partAt(const PartPath& path) const;
  /// Whether it, or a part of it at any depth, passes the test.
  bool has(const std::function<bool(const Schedule&)>& test) const;
  bool uses(std::string_view kind) const {
    return has([kind](const Schedule& part) { return part.kind().name == kind; });
  }

  /// How many points lie at or before a position.
  std::size_t pointsUpTo(double position) const;
  /// The last of them. Throws if there is none.
  std::size_t pointAt(double position) const;

  double valueAt(double position) const { return kind_->value(*this, position); }
  double valueAt(std::int64_t iteration, std::int64_t epoch) const;
  /// The momentum that goes with its value; nothing where it leaves that alone.
  std::optional<double> momentumAt(double position) const;
  /// Whether its value can change within an epoch.
  bool followsIterations() const { return unit_ == ScheduleUnit::Iteration || kind_->valueByEpoch; }

  Schedule withUnit(ScheduleUnit unit) const;
  Schedule withNumber(std::size_t index, double number) const;
  Schedule withPoints(std::vector<SchedulePoint> points) const;
  Schedule withPart(const PartPath& path, const Schedule& part) const;

  bool operator==(const Schedule& other) const;

 private:
  int depth() const;

  const ScheduleKind* kind_;
  ScheduleUnit unit_ = ScheduleUnit::Iteration;
  std::vector<double> numbers_;
  /// Shared, so that a copy costs little however long the list is.
  std::shared_ptr<const std::vector<SchedulePoint>> points_;
  std::vector<Schedule> parts_;
};

/// Throws unless it is a whole number that ND4J can count to.
std::int32_t toPosition(double number);

}  // namespace gw
