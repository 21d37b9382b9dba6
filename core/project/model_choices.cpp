#include "core/project/model_choices.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edit/edit_list.h"

namespace gw {

Recipe ModelChoices::recipeFor(const Model& edited, std::vector<std::string>& notes) const {
  Recipe fitted = recipe;
  fitted.bindings = recipe.bindingsFor(edited, &notes);
  fitted.pins.clear();
  for (const NodeId node : recipe.pinnedIn(edited)) fitted.pins.insert(Pin::on(edited, node));
  for (const Pin& pin : recipe.pins) {
    if (!fitted.pins.contains(pin))
      notes.push_back(fmt::format("The pin on {} is dropped: the model has no such node.", pin.tensor));
  }
  const std::vector<OptimizerSet>& sets = standardSets();
  for (const std::string& rule : recipe.reduce.skippedRules) {
    if (findRule(sets, rule)) continue;
    fitted.reduce.skippedRules.erase(rule);
    notes.push_back(fmt::format("There is no rule '{}' to switch off.", rule));
  }
  return fitted;
}

void declareReading(FileGate& gate, const Recipe& recipe) {
  gate.reads(recipe.inputsFile, FileRole::Inputs);
  declareReading(gate, recipe.edits);
  if (const std::optional<DataSource>& data = recipe.quantize.settings.data)
    gate.reads(data->path, FileRole::TrainingData);
}

}  // namespace gw
