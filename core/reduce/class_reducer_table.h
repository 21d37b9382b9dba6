#pragma once

#include <memory>
#include <set>
#include <span>
#include <vector>

#include "core/ops/operator_class.h"
#include "core/reduce/rule.h"

namespace gw {

/// Attaches reducers to operator classes. Reducers keep the order in which they were first added, whichever
/// class they are found through, and adding one again never makes it run twice.
class ClassReducerTable {
 public:
  using ReducerPtr = std::shared_ptr<const Reducer>;

  void add(const ReducerPtr& reducer, const OperatorClass& operatorClass);
  void add(const ReducerPtr& reducer, std::span<const OperatorClass* const> operatorClasses);

  /// Takes over the other table's attachments. Later changes to either table leave the other alone.
  void merge(const ClassReducerTable& other);

  /// The reducers of the class, of its ancestors and of their interfaces.
  std::vector<ReducerPtr> reducersFor(const OperatorClass& operatorClass) const;

  /// Whether `reducersFor` would include it.
  bool contains(const OperatorClass& operatorClass, const ReducerPtr& reducer) const;

 private:
  struct Entry {
    ReducerPtr reducer;
    std::set<const OperatorClass*> classes;
  };

  std::vector<Entry> entries_;
};

}  // namespace gw
