#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gw {

class Schedule;

/// What an optional parameter holds while it is not set.
inline constexpr double kUnset = std::numeric_limits<double>::quiet_NaN();
/// ND4J counts in 32 bits.
inline constexpr double kLastPosition = std::numeric_limits<std::int32_t>::max();

struct Parameter {
  /// Decides how it is shown and written, and what stretching or scaling a schedule does to it.
  enum class Type : std::uint8_t {
    Level,       ///< On the scale of the schedule's values.
    Number,      ///< Unaffected by either.
    Decay,       ///< A factor per position.
    Slope,       ///< An amount per position.
    Length,      ///< A whole number of positions.
    RealLength,  ///< Any number of positions.
    Count,
    Choice,  ///< An index into `choices`.
    Flag,
  };

  /// As its library spells it.
  std::string_view name;
  std::string_view label;
  Type type;
  /// For a run of `kExampleLength` positions that peaks at `kExamplePeak`.
  double example;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  /// What its library takes if it is left out. Nothing if it is required, and `kUnset` if it may stay unset.
  std::optional<double> fallback;
  std::vector<std::string_view> choices;

  bool isWhole() const { return type >= Type::Count || type == Type::Length; }
  bool isOptional() const;
  Parameter orElse(double value) const;
};

inline constexpr double kExampleLength = 1000;
inline constexpr double kExamplePeak = 0.1;

/// A place on the curve that drags one parameter sideways and another up and down. Either name may be empty.
/// Dragging solves for the parameter, so a kind needs no inverse of its formula.
struct HandleRule {
  std::string_view label;
  std::string_view across;
  std::string_view upright;
  /// Also given the length of the run.
  double (*position)(const Schedule&, double);
  /// By default the schedule's value there.
  double (*level)(const Schedule&) = nullptr;
  /// Nothing of interest follows it.
  bool isEnd = false;

  constexpr HandleRule asEnd() const { return {label, across, upright, position, level, true}; }
};

struct ScheduleWarning {
  std::string text;
  std::optional<double> position;
};

/// Everything about one kind of schedule. Its form, handles, JSON and exported code all derive from this.
struct ScheduleKind {
  enum class Family : std::uint8_t { Drawn, Composition, Nd4j, PyTorch, Transformers };
  enum class Points : std::uint8_t {
    None,
    Steps,       ///< Positions with values, one of them at 0.
    Keyframes,   ///< The same, each with the way to the next.
    Milestones,  ///< Positions only, which may repeat.
  };
  enum class Parts : std::uint8_t { None, One, BetweenMilestones, Several };

  /// The class or function in its library.
  std::string_view name;
  std::string_view title;
  Family family;
  /// For ND4J, in the order of the constructor.
  std::vector<Parameter> parameters;
  double (*value)(const Schedule&, double);
  /// The body of a Python function of `t`, in which each parameter, `points` and `part` or `parts` is a
  /// variable. Empty if it has no formula.
  std::string python;
  std::vector<HandleRule> handles;
  Points points = Points::None;
  Parts parts = Parts::None;
  /// Given the length of the run.
  std::optional<ScheduleWarning> (*warning)(const Schedule&, double) = nullptr;
  /// The position of the whole at which a part starts, and how long it runs there.
  std::pair<double, double> (*spanOfPart)(const Schedule&, std::size_t) = nullptr;
  /// After which its handles' features recur.
  double (*period)(const Schedule&) = nullptr;
  /// For a kind that follows the iteration even while it counts epochs.
  double (*valueByEpoch)(const Schedule&, double, double) = nullptr;
  /// For a kind that also moves the optimizer's momentum, if its `cycle_momentum` is set.
  double (*momentum)(const Schedule&, double) = nullptr;
  /// For settings with which its library divides by zero, or does not do what it documents.
  bool (*defeatsLibrary)(const Schedule&) = nullptr;

  std::optional<std::size_t> indexOf(std::string_view parameter) const;
  bool hasPointValues() const { return points == Points::Steps || points == Points::Keyframes; }
};

/// The map schedule comes first.
std::span<const ScheduleKind> scheduleKinds();
/// In any letter case; null if there is none.
const ScheduleKind* findKind(std::string_view name);
/// Throws if there is none.
const ScheduleKind& kindNamed(std::string_view name);

}  // namespace gw
