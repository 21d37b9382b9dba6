#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/graph/model.h"

namespace gw {

/// Counts include subgraphs, and a function's body once per call, so that inlining changes none of them.
struct ModelStatistics {
  std::int64_t nodes = 0;
  std::map<std::string, std::int64_t> nodesByOperator;
  /// Initializers and the tensors of Constant nodes.
  std::int64_t weightBytes = 0;
};

/// Throws if functions call each other in a cycle, nest too deeply or expand past the node limit.
ModelStatistics statisticsOf(const Model& model);

inline constexpr std::int64_t kMaxExpandedNodes = 5'000'000;
inline constexpr int kMaxCallDepth = 100;

}  // namespace gw
