#pragma once

#include <set>

#include "core/graph/model.h"

namespace gw {

/// The names of the main graph's values that depend on a random draw.
std::set<std::string> randomValuesOf(const Model& model);

/// Whether the values that an output took could have told two models apart.
class Evidence {
 public:
  void add(const Tensor& value);

  /// Empty if they could.
  std::string weakness(bool modelHasInputs) const;

 private:
  std::optional<Tensor> last_;
  int finiteRuns_ = 0;
  bool hasElements_ = false;
  bool varies_ = false;
  bool isUniform_ = false;
};

}  // namespace gw
