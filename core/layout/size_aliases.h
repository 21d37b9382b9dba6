#pragma once

#include <map>
#include <set>
#include <string>

#include "core/graph/model.h"

namespace gw {

/// Short names for those of a model's sizes whose own would crowd the numbers out of a label.
class SizeAliases {
 public:
  SizeAliases() = default;
  explicit SizeAliases(const Model& model);

  /// Empty if it has none.
  std::string aliasOf(const std::string& name) const;
  /// A long formula becomes "…". Numbers are always there.
  std::string format(const Dims& shape) const;
  std::string format(const TensorType& type) const;

 private:
  std::map<std::string, Dim> aliases_;
  std::set<std::string> madeUp_;
};

}  // namespace gw
