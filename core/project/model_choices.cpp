#include "core/project/model_choices.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/reduce/objections.h"

namespace gw {
namespace {

ModelChoices::Pin pinOf(const Model& model, NodeId node) {
  const ValueId result = valueOfSubject(model, {.node = node});
  return {result ? model.value(result).name : "", model.node(node).graph};
}

Bindings fitting(const Bindings& wanted, const Model& model, std::vector<std::string>& notes) {
  Bindings kept;
  const auto attempt = [&](auto Bindings::* list, const auto& entry) {
    (kept.*list).insert(entry);
    try {
      inputTypes(model, kept);
    } catch (const Error& error) {
      (kept.*list).erase(entry.first);
      notes.push_back(fmt::format("The size of {} is no longer bound: {}.", entry.first, error.what()));
    }
  };
  for (const auto& entry : wanted.dims) attempt(&Bindings::dims, entry);
  for (const auto& entry : wanted.inputs) attempt(&Bindings::inputs, entry);
  return kept;
}

}  // namespace

ModelChoices ModelChoices::of(const StagedModel& opened, Recipe recipe) {
  ModelChoices choices{opened.source, std::move(recipe)};
  for (const NodeId node : std::exchange(choices.recipe.reduce.pinnedNodes, {}))
    choices.pins.insert(pinOf(opened.model, node));
  return choices;
}

Recipe ModelChoices::recipeFor(const Model& model, std::vector<std::string>& notes) const {
  Recipe fitted = recipe;
  fitted.bindings = fitting(recipe.bindings, model, notes);
  std::set<Pin> lost = pins;
  for (std::size_t index = 0; index < model.nodeIdCount() && !pins.empty(); ++index) {
    const Pin pin = pinOf(model, NodeId::at(index));
    if (pins.contains(pin)) fitted.reduce.pinnedNodes.insert(NodeId::at(index));
    lost.erase(pin);
  }
  for (const Pin& pin : lost)
    notes.push_back(fmt::format("The pin on {} is dropped: the model has no such node.", pin.tensor));
  const std::vector<OptimizerSet>& sets = standardSets();
  for (const std::string& rule : recipe.reduce.skippedRules) {
    if (findRule(sets, rule)) continue;
    fitted.reduce.skippedRules.erase(rule);
    notes.push_back(fmt::format("There is no rule '{}' to switch off.", rule));
  }
  return fitted;
}

}  // namespace gw
