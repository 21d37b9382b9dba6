#pragma once

#include <utility>

#include "core/graph/dim.h"

namespace gw {

/// While it exists, it hears what the shape rules on its thread ask of sizes that they cannot check.
class SizeDemands {
 public:
  enum class Kind : std::uint8_t {
    Equal,
    Broadcast,  ///< Equal, unless one is 1.
    AtLeast,
    Usual,  ///< Equal in ordinary use, though the node accepts more.
  };
  struct Demand {
    Kind kind;
    Dim left;
    Dim right;
    /// From inside a subgraph, which may never run.
    bool isConditional;
  };

  /// A hopeful one lets inference go on as if two sizes that are broadcast were equal.
  explicit SizeDemands(bool isHopeful = false)
      : isHopeful_(isHopeful), outer_(std::exchange(current(), this)) {}
  SizeDemands(const SizeDemands&) = delete;
  SizeDemands& operator=(const SizeDemands&) = delete;
  ~SizeDemands() { current() = outer_; }

  std::vector<Demand> take() { return std::exchange(demands_, {}); }

  static void note(Kind kind, const Dim& left, const Dim& right) {
    if (current() && left.isKnown() && right.isKnown() && left != right && !(left.number() && right.number()))
      current()->demands_.push_back({kind, left, right, current()->openSubgraphs_ > 0});
  }
  static bool isHopeful() { return current() && current()->isHopeful_; }
  static void countSubgraphs(int entered) {
    if (current()) current()->openSubgraphs_ += entered;
  }

 private:
  static SizeDemands*& current() {
    thread_local SizeDemands* listener = nullptr;
    return listener;
  }

  bool isHopeful_;
  SizeDemands* outer_;
  int openSubgraphs_ = 0;
  std::vector<Demand> demands_;
};

}  // namespace gw
