#pragma once

#include <limits>
#include <vector>

namespace gw {

/// The wish that `x[to] - x[from]` be at least `gap`. Each unit that is missing costs `weight`.
struct Spacing {
  static constexpr int kRigid = std::numeric_limits<int>::max() / 2;

  int from;
  int to;
  int gap;
  int weight = kRigid;
};

/// Moves all but `x[0]` to where the spacings cost least. On a very large problem it stops early, and may
/// then leave rigid ones unmet. Those must not form a cycle.
void solveSpacings(const std::vector<Spacing>& spacings, std::vector<int>& x);

}  // namespace gw
