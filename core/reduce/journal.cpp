#include "core/reduce/journal.h"

#include <algorithm>

#include "core/base/overloaded.h"

namespace gw {
namespace {

void perform(const Edit& edit, Model& model, bool forward) {
  const auto side = [forward](const auto& change) { return forward ? change.after : change.before; };
  std::visit(
      Overloaded{[&](const edits::NodePresence& e) { model.setPresent(e.node, e.present == forward); },
                 [&](const edits::Input& e) { model.setInput(e.use, side(e)); },
                 [&](const edits::Output& e) { model.setOutput(e.graph, e.index, side(e)); },
                 [&](const edits::Weight& e) { model.setWeight(e.value, side(e)); },
                 [&](const edits::Name& e) { model.setName(e.value, side(e)); },
                 [&](const edits::FunctionRemoval& e) { model.setFunctionPresent(e.index, !forward); }},
      edit);
}

/// The distinct ids, in ascending order, that `pick` finds in the edits of one kind.
template <class Kind, class Pick>
auto collect(const std::vector<Edit>& all, const Pick& pick) {
  std::vector<decltype(pick(std::declval<Kind>()))> ids;
  for (const Edit& edit : all) {
    const auto* wanted = std::get_if<Kind>(&edit);
    if (wanted && pick(*wanted)) ids.push_back(pick(*wanted));
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

}  // namespace

void applyEdit(const Edit& edit, Model& model) {
  perform(edit, model, true);
}

void revertEdit(const Edit& edit, Model& model) {
  perform(edit, model, false);
}

std::vector<NodeId> Rewrite::removedNodes() const {
  return collect<edits::NodePresence>(edits, [](const auto& e) { return e.present ? NodeId() : e.node; });
}

std::vector<NodeId> Rewrite::addedNodes() const {
  return collect<edits::NodePresence>(edits, [](const auto& e) { return e.present ? e.node : NodeId(); });
}

std::vector<NodeId> Rewrite::rewiredNodes() const {
  return collect<edits::Input>(edits, [](const auto& e) { return e.use.node; });
}

std::vector<ValueId> Rewrite::removedWeights() const {
  return collect<edits::Weight>(edits, [](const auto& e) { return e.after ? ValueId() : e.value; });
}

std::vector<ValueId> Rewrite::addedWeights() const {
  return collect<edits::Weight>(edits, [](const auto& e) { return e.after ? e.value : ValueId(); });
}

Model modelAfter(std::size_t count, const Journal& journal, Model reduced) {
  for (std::size_t index = journal.size(); index > count; --index) {
    const std::vector<Edit>& undone = journal[index - 1].edits;
    std::for_each(undone.rbegin(), undone.rend(), [&](const Edit& edit) { revertEdit(edit, reduced); });
  }
  return reduced;
}

}  // namespace gw
