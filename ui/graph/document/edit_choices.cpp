#include "ui/graph/document/edit_choices.h"

#include "ui/common/text.h"

namespace gw {

void addEdits(GraphDocument& document, const Edits& edits, const QString& description) {
  if (edits.empty()) return;
  Recipe recipe = document.recipe();
  std::ranges::copy(edits, std::back_inserter(recipe.edits));
  document.setRecipe(std::move(recipe),
                     description.isEmpty() ? qt(editKindNamed(edits.front().kind).title) : description);
}

void replaceEdit(GraphDocument& document, std::size_t index, Edit edit) {
  Recipe recipe = document.recipe();
  const bool switches = recipe.edits.at(index).isOn != edit.isOn;
  const QString description =
      !switches ? QObject::tr("Change Edit")
                : (edit.isOn ? QObject::tr("Switch Edit On") : QObject::tr("Switch Edit Off"));
  recipe.edits[index] = std::move(edit);
  document.setRecipe(std::move(recipe), description);
}

void removeEdit(GraphDocument& document, std::size_t index) {
  Recipe recipe = document.recipe();
  recipe.edits.erase(recipe.edits.begin() + static_cast<std::ptrdiff_t>(index));
  document.setRecipe(std::move(recipe), QObject::tr("Remove Edit"));
}

void compareStage(GraphDocument& document, StageId stage) {
  Recipe recipe = document.recipe();
  recipe.comparedStage = stage;
  document.setRecipe(std::move(recipe), QObject::tr("Compare"));
}

}  // namespace gw
