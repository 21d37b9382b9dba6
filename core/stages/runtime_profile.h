#pragma once

#include <unordered_map>

#include "core/graph/model.h"

namespace gw {

/// A node as ONNX Runtime's profiler saw it, with the median of its runs.
struct ProfiledNode {
  std::string name;
  std::string opType;
  double seconds;
};

/// The JSON that a session writes with `enable_profiling`.
std::vector<ProfiledNode> parseRuntimeProfile(std::string_view text);

struct ProfileMatch {
  std::unordered_map<NodeId, double> seconds;
  std::size_t matched = 0;
};

/// The time of a node that the runtime fused goes to one of those that it stands for.
ProfileMatch matchProfile(const std::vector<ProfiledNode>& profile, const Model& model);

}  // namespace gw
