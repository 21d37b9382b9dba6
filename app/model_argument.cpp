#include "app/model_argument.h"

#include "app/command.h"
#include "core/edit/review.h"
#include "core/onnx/model_file.h"
#include "core/project/project_file.h"
#include "core/stages/analysis.h"
#include "core/stages/report.h"
#include "ui/common/image_decoder.h"

namespace gw {

ModelArgument::ModelArgument(const std::string& path, FileGate& gate, const Edits& more)
    : isProject(isProjectFile(path)) {
  ProjectFile file = isProject ? loadProject(path) : ProjectFile{{.model = {{.path = path}}}};
  ModelChoices& choices = file.project.model;
  if (!choices.hasModel()) fail("{}: the project has no model", path);
  if (isProject) gate.reads(path, FileRole::Project);
  if (!choices.recipe.edits.empty()) gate.reads(choices.source.path, FileRole::EditSource);
  std::ranges::copy(more, std::back_inserter(choices.recipe.edits));
  declareReading(gate, choices.recipe);
  const StagedModelPtr opened = openModel(choices.source);
  declareReading(gate, opened->model);
  edited_ = runStages(opened, choices.recipe.upTo(StageId::Edited));
  declareDataFiles(gate, edited_->model);
  recipe = choices.recipeFor(edited_->model, file.notes).upTo(StageId::Compared);
  for (const std::string& note : file.notes) printNote(note);
}

StagedModelPtr ModelArgument::edited() const {
  if (const auto obstacle =
          edited_->input ? obstacleInSight(edited_->input->model, *edited_, recipe.edits) : std::nullopt)
    throw Error(obstacle->error);
  return edited_;
}

StagedModelPtr ModelArgument::last() const {
  return isProject ? run(recipe) : edited();
}

StagedModelPtr ModelArgument::run(const Recipe& changed, const StagedModelPtr& known) const {
  return runStages(known ? known : edited(), changed, {}, standardSets(), decodeImage);
}

void ModelArgument::reviewEdits(int threads) const {
  if (!edited()->input) return;
  const EditReview review = gw::reviewEdits(edited_->input->model, *edited_, recipe.edits, threads);
  if (review.obstacle) throw review.obstacle->error.within("nothing was written");
  for (const auto& [index, check] : review.checks)
    fmt::print(stderr, "{}: {}{}\n", recipe.edits[index].title(),
               check.state == EditCheck::State::Changes ? "changes the outputs; " : "", check.summary);
}

Verification requireNoDifference(const StagedModel& staged, const Recipe& recipe) {
  Verification verification = verifyWithRecipe(staged, recipe, decodeImage);
  if (verification.verdict == Verdict::Differs)
    refuse("nothing was written. {}", explainDifference(staged, verification));
  return verification;
}

}  // namespace gw
