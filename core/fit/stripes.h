#pragma once

#include "core/fit/reach.h"

namespace gw {

/// A model's steps in the order in which they run, with the life and the size of what they hold.
struct StepChain {
  struct Held {
    /// The step that writes it, or -1, and the last that reads it. An output lasts past the end.
    int first = -1;
    int last = -1;
    double bytes = 0;
  };

  /// `general` holds for every input, and `sized` at the sizes to plan for. The arguments must outlive it.
  StepChain(const Model& of, const FactTable& general, const FactTable& sized,
            const std::vector<NodeId>& order);

  const Model& model;
  const FactTable& facts;
  std::vector<LayerStep> steps;
  /// By value.
  std::vector<Held> held;
  /// By step.
  std::vector<double> flops;
};

/// One way to cut a step's result along an axis, followed back through the steps before it for as long as
/// nothing else reads their results.
struct Stripes {
  static constexpr int kDeepest = 48;

  struct Level {
    /// Of the step's result.
    std::int64_t axis;
    std::int64_t size;
    /// By stripe.
    std::vector<Span> spans;
    std::vector<Reach> reaches;

    double shareOf(std::size_t stripe) const {
      return static_cast<double>(spans[stripe].length()) / static_cast<double>(size);
    }
  };

  /// Without levels if the step cannot be cut so.
  Stripes(const StepChain& chain, int last, std::int64_t axis, std::int64_t count);

  /// From the last step backwards.
  std::vector<Level> levels;
};

/// A run of steps that is computed in tiles.
struct TiledRegion {
  struct Cut {
    std::int64_t axis;
    std::int64_t count;

    bool operator==(const Cut&) const = default;
  };

  int first;
  int last;
  /// One or two.
  std::vector<Cut> cuts;

  bool operator==(const TiledRegion&) const = default;
};

}  // namespace gw
