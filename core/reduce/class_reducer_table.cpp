#include "core/reduce/class_reducer_table.h"

#include <algorithm>

namespace gw {

void ClassReducerTable::add(const ReducerPtr& reducer, const OperatorClass& operatorClass) {
  auto entry = std::ranges::find(entries_, reducer, &Entry::reducer);
  if (entry == entries_.end()) entry = entries_.insert(entry, Entry{reducer});
  entry->classes.insert(&operatorClass);
}

void ClassReducerTable::add(const ReducerPtr& reducer,
                            std::span<const OperatorClass* const> operatorClasses) {
  for (const OperatorClass* operatorClass : operatorClasses) add(reducer, *operatorClass);
}

void ClassReducerTable::merge(const ClassReducerTable& other) {
  for (const Entry& entry : other.entries_) {
    for (const OperatorClass* operatorClass : entry.classes) add(entry.reducer, *operatorClass);
  }
}

std::vector<ClassReducerTable::ReducerPtr> ClassReducerTable::reducersFor(
    const OperatorClass& operatorClass) const {
  std::vector<ReducerPtr> found;
  for (const Entry& entry : entries_) {
    if (std::ranges::any_of(entry.classes,
                            [&](const OperatorClass* attached) { return operatorClass.isA(*attached); })) {
      found.push_back(entry.reducer);
    }
  }
  return found;
}

bool ClassReducerTable::contains(const OperatorClass& operatorClass, const ReducerPtr& reducer) const {
  return std::ranges::count(reducersFor(operatorClass), reducer) > 0;
}

}  // namespace gw
