#pragma once

#include <string>
#include <unordered_map>

#include "core/graph/model.h"

namespace gw {

/// Hands out names that nothing else has: the wish itself if it is free, otherwise "wish_1" and so on.
class UniqueNames {
 public:
  static UniqueNames ofValues(const Model& model);
  static UniqueNames ofNodes(const Model& model);

  std::string take(const std::string& wish);
  void reserve(const std::string& name) { taken_.try_emplace(name); }

 private:
  /// For each taken name, the last suffix tried.
  std::unordered_map<std::string, int> taken_;
};

}  // namespace gw
