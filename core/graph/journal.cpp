#include "core/graph/journal.h"

#include <algorithm>

#include "core/graph/editor.h"

namespace gw {
namespace {

/// The distinct ids, in ascending order, that `pick` finds in the changes of one kind.
template <class Kind, class Pick>
auto collect(const std::vector<Change>& all, const Pick& pick) {
  std::vector<decltype(pick(std::declval<Kind>()))> ids;
  for (const Change& change : all) {
    const auto* wanted = std::get_if<Kind>(&change);
    if (wanted && pick(*wanted)) ids.push_back(pick(*wanted));
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

}  // namespace

std::vector<NodeId> Rewrite::removedNodes() const {
  return collect<changes::NodePresence>(changes, [](const auto& e) { return e.present ? NodeId() : e.node; });
}

std::vector<NodeId> Rewrite::addedNodes() const {
  return collect<changes::NodePresence>(changes, [](const auto& e) { return e.present ? e.node : NodeId(); });
}

std::vector<NodeId> Rewrite::rewiredNodes() const {
  return collect<changes::Input>(changes, [](const auto& e) { return e.use.node; });
}

std::vector<ValueId> Rewrite::removedWeights() const {
  return collect<changes::Weight>(changes, [](const auto& e) { return e.after ? ValueId() : e.value; });
}

std::vector<ValueId> Rewrite::addedWeights() const {
  return collect<changes::Weight>(changes, [](const auto& e) { return e.after ? e.value : ValueId(); });
}

Model modelAfter(std::size_t count, const Journal& journal, Model reduced) {
  Editor editor(reduced);
  for (std::size_t index = journal.size(); index > count; --index) editor.revert(journal[index - 1].changes);
  return reduced;
}

}  // namespace gw
