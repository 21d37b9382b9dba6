#pragma once

#include "core/graph/bindings.h"
#include "core/ops/size_demands.h"

namespace gw {

/// Finds sizes that a graph's nodes accept: channels from a weight, a least length from windows, an image's
/// size from a table of positions.
class SizeSolver {
 public:
  SizeSolver(const Model& model, const Bindings& bound);

  /// Changes the sizes that break a demand, in the graph's order, without breaking one that was met. So
  /// branches that want different things are served as far as they agree. It takes the least fitting size, or
  /// else the next.
  void repair(std::map<std::string, std::int64_t>& sizes, bool takesTheNext);

 private:
  using Values = std::map<std::string, Dim>;

  bool move(const std::set<std::string>& names, std::size_t demand, bool takesTheNext, Values& values);
  bool holds(std::size_t demand, const Values& values);

  std::vector<SizeDemands::Demand> demands_;
  std::vector<std::size_t> met_;
  /// Ends the search on a graph that nothing satisfies.
  std::int64_t evaluationsLeft_ = 400'000;
};

}  // namespace gw
