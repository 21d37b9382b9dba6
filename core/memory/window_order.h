#pragma once

#include "core/memory/lifetimes.h"

namespace gw {

/// A set of a window's steps is one machine word.
inline constexpr int kMostWindowSteps = 64;

/// Reorders a few consecutive steps by beam search. What is live before and after them stays the same, so
/// windows that do not overlap can be reordered one by one.
class WindowOrderer {
 public:
  WindowOrderer(const Demand& demand, TaskOrder& order, const Lifetimes& lifetimes);

  /// Changes the steps from `first` to just before `end`, if that brings them all below the peak.
  bool lower(int first, int end, std::int64_t& effort);

 private:
  struct Move;

  std::vector<Move> movesOf(int first, int end) const;

  const Demand& demand_;
  TaskOrder& order_;
  const Lifetimes& lifetimes_;
  std::vector<int> stepOf_;
};

}  // namespace gw
