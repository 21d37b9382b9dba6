#include "core/stages/recipe.h"

#include "core/reduce/objections.h"

namespace gw {

Pin Pin::on(const Model& model, NodeId node) {
  const ValueId result = valueOfSubject(model, {.node = node});
  return {result ? model.value(result).name : "", model.node(node).graph};
}

Recipe Recipe::upTo(StageId stage) const {
  Recipe shorter = *this;
  shorter.comparedWith.clear();
  shorter.comparedStage = StageId::Edited;
  shorter.stopsAfter = stage;
  return shorter;
}

std::set<NodeId> Recipe::pinnedIn(const Model& model) const {
  std::set<NodeId> nodes;
  for (std::size_t index = 0; index < model.nodeIdCount() && !pins.empty(); ++index) {
    if (model.node(NodeId::at(index)).present && pins.contains(Pin::on(model, NodeId::at(index))))
      nodes.insert(NodeId::at(index));
  }
  return nodes;
}

Bindings Recipe::bindingsFor(const Model& model, std::vector<std::string>* notes) const {
  Bindings kept;
  const auto attempt = [&](auto Bindings::* list, const auto& entry) {
    (kept.*list).insert(entry);
    try {
      inputTypes(model, kept);
    } catch (const Error& error) {
      (kept.*list).erase(entry.first);
      if (notes)
        notes->push_back(fmt::format("The size of {} is no longer bound: {}.", entry.first, error.what()));
    }
  };
  for (const auto& entry : bindings.dims) attempt(&Bindings::dims, entry);
  for (const auto& entry : bindings.inputs) attempt(&Bindings::inputs, entry);
  return kept;
}

}  // namespace gw
