#pragma once

#include <cmath>

#include "core/schedule/schedule.h"

namespace gw {

/// One of a part's points, or one of its kind's handle rules.
struct HandleId {
  PartPath part;
  bool isPoint = false;
  std::size_t index = 0;

  auto operator<=>(const HandleId&) const = default;
};

struct Handle {
  HandleId id;
  std::string_view label;
  /// In the whole schedule.
  double position = 0;
  double value = 0;
  bool movesAcross = false;
  bool movesUpright = false;
};

/// Where a part starts in the whole, and how many positions of a run it gets.
std::pair<double, double> spanOf(const Schedule& whole, const PartPath& part, double run);

/// Nothing if the schedule has no such handle.
std::optional<Handle> handleOf(const Schedule& whole, const HandleId& id, double run);
/// Those from `from` to `to`, by position. Of points closer together than `spacing`, only the first.
std::vector<Handle> handlesOf(const Schedule& whole, double run, double from = -HUGE_VAL,
                              double to = HUGE_VAL, double spacing = 0);

/// Where a handle should go. Of the numbers that get it within the slack, the roundest is taken.
struct Aim {
  double wanted;
  double slack = 0;

  double roundest() const;
};

struct HandleMove {
  HandleId id;
  std::optional<Aim> position;
  std::optional<Aim> value;
};

/// Each handle goes as far as its kind allows. Points stop at their neighbours, and the one at 0 stays there.
Schedule withHandlesMoved(Schedule whole, const std::vector<HandleMove>& moves, double run);

/// The number with the fewest digits from `low` to `high`, and of those the nearest to the middle.
double roundestBetween(double low, double high);

}  // namespace gw
