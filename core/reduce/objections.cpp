#include "core/reduce/objections.h"

#include <algorithm>

namespace gw {

std::optional<std::string> objectionTo(const Rewriter& graph, const std::string& rule, Subject subject) {
  const ReduceOptions& options = graph.options();
  if (options.pinnedNodes.empty() && options.vetoes.empty()) return std::nullopt;
  const Model& model = graph.model();

  // A rule that joins siblings starts from any of them, so every removed node counts as its subject.
  std::vector<Subject> affected{subject};
  for (const Change& change : graph.changes()) {
    const auto* presence = std::get_if<changes::NodePresence>(&change);
    if (!presence || presence->present) continue;
    if (options.pinnedNodes.contains(presence->node))
      return (presence->node == subject.node ? "it" : model.describe(presence->node)) + " is pinned";
    affected.push_back({.node = presence->node});
  }
  const auto isVetoed = [&](Subject one) {
    return options.vetoes.contains(
        {rule, formerName(model, graph.changes(), valueOfSubject(model, one)), graphOfSubject(model, one)});
  };
  if (std::ranges::any_of(affected, isVetoed)) return "the rewrite is vetoed";
  return std::nullopt;
}

ValueId valueOfSubject(const Model& model, Subject subject) {
  if (!subject.node) return subject.weight;
  for (const ValueId output : model.node(subject.node).outputs) {
    if (output) return output;
  }
  return {};
}

GraphId graphOfSubject(const Model& model, Subject subject) {
  return subject.node ? model.node(subject.node).graph : model.value(subject.weight).graph;
}

std::string formerName(const Model& model, const std::vector<Change>& changes, ValueId id) {
  for (const Change& change : changes) {
    const auto* renaming = std::get_if<changes::Name>(&change);
    if (renaming && renaming->value == id) return renaming->before;
  }
  return id ? model.value(id).name : std::string();
}

}  // namespace gw
