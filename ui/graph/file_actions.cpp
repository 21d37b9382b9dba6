#include "ui/graph/file_actions.h"

#include <QAction>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/document/edit_choices.h"
#include "ui/graph/document/rewrite_choices.h"

namespace gw {

FileActions::FileActions(GraphDocument& document, QWidget& owner)
    : document_(document),
      owner_(owner),
      actions_(owner, [&document] { return document.opened() != nullptr; }) {
  save_ = actions_.add(
      actions_.file, "saveModel", tr("&Save Reduced Model…"), QKeySequence::Save,
      [this] { askToSaveShownModel(); }, [this] { return document_.files().canSave(); });
  createEditActions();
  extract_ = actions_.add(
      actions_.file, "extractSubgraph", tr("&Extract Subgraph…"), Qt::CTRL | Qt::Key_E,
      [this] {
        askForModelName(tr("Extract Subgraph"), ".part.onnx", FileRole::DerivedModel,
                        &ModelFiles::extractSelection);
      },
      [this] { return static_cast<bool>(document_.selection().node); });
  opening_ << separator(&owner);
  actions_.add(opening_, "compareWith", tr("Compare &With…"), Qt::CTRL | Qt::Key_D, [this] {
    askToOpen(&owner_, tr("Compare With"), modelFilters(),
              [this](const QString& path) { document_.files().compareWith(path); });
  });
  stages_ = createStageActions();
  stopComparing_ = actions_.add(
      opening_, "stopComparing", tr("S&top Comparing"), Qt::CTRL | Qt::SHIFT | Qt::Key_D,
      [this] { dropComparison(); }, [this] { return document_.isComparing(); });
  actions_.add(
      opening_, "allowDataFolder", tr("A&llow Data Folder…"), Qt::CTRL | Qt::ALT | Qt::Key_O,
      [this] {
        askForDirectory(&owner_, tr("Let Links to External Data Lead Into"),
                        [this](const QString& path) { document_.files().allowDataFolder(path); });
      },
      [] { return true; });
  actions_.add(opening_, "closeModel", tr("&Close Model"), Qt::CTRL | Qt::Key_W,
               [this] { document_.files().close(); });
}

MenuActions FileActions::forMenus(const QList<QAction*>& exports) const {
  return {.file = actions_.file + exports + opening_, .edit = actions_.edit};
}

void FileActions::update() {
  actions_.update();
  save_->setText(tr("&Save %1 Model…")
                     .arg(titleOfStage(document_.isComparing() ? StageId::Reduced : document_.shownStage())));
}

void FileActions::createEditActions() {
  const auto hasEdits = [this] { return !document_.recipe().edits.empty(); };
  const QString lists = tr("Lists of edits (*.json)");
  actions_.add(
      actions_.file, "saveEdited", tr("Save E&dited Model…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
      [this] {
        askForModelName(tr("Save Edited Model"), ".edited.onnx", FileRole::Model, &ModelFiles::saveEdited);
      },
      [this, hasEdits] { return hasEdits() && document_.files().areEditsSound(); });
  actions_.add(actions_.edit, "replayEdits", tr("Re&play Edits…"), {}, [this, lists] {
    askToOpen(&owner_, tr("Replay Edits"), lists,
              [this](const QString& path) { document_.files().importEdits(path); });
  });
  actions_.add(
      actions_.edit, "exportEdits", tr("E&xport Edits…"), {},
      [this, lists] {
        askToSave(&owner_, tr("Export Edits"), lists, document_.files().suggestedPath(".edits.json"),
                  FileRole::EditList, [this](const QString& path) { document_.files().exportEdits(path); });
      },
      hasEdits);
  actions_.edit << separator(&owner_);
}

QList<QAction*> FileActions::createStageActions() {
  const auto add = [this](const char* name, const QString& text, const QKeySequence& keys, StageId stage) {
    return actions_.add(
        opening_, name, text, keys, [this, stage] { compareStage(document_, stage); },
        [this, stage] {
          const Recipe& recipe = document_.recipe();
          return recipe.comparedStage != stage &&
                 (!recipe.comparedWith.empty() || (stage == StageId::Opened && !recipe.edits.empty()));
        });
  };
  return {
      add("compareOpened", tr("Compare the Opened Model"), Qt::CTRL | Qt::ALT | Qt::Key_D, StageId::Opened),
      add("compareEdited", tr("Compare the Edited Model"), {}, StageId::Edited),
      add("compareReduced", tr("Compare the Reduced Model"), {}, StageId::Reduced)};
}

void FileActions::askForModelName(const QString& title, const QString& suffix, FileRole role,
                                  void (ModelFiles::*write)(const QString&)) {
  askToSave(&owner_, title, onnxFilter(), document_.files().suggestedPath(suffix), role,
            [this, write](const QString& path) { (document_.files().*write)(path); });
}

void FileActions::askToSaveShownModel() {
  const StageId stage = document_.shownStage();
  const std::string_view word =
      stage == StageId::Quantized
          ? kPrecisionNames.at(static_cast<std::size_t>(document_.recipe().quantize.settings.precision))
          : kStageNames.at(static_cast<std::size_t>(stage));
  askForModelName(tr("Save %1 Model").arg(titleOfStage(stage)), '.' + qt(word) + ".onnx",
                  roleOfModelAt(stage), &ModelFiles::save);
}

void FileActions::dropComparison() {
  Recipe recipe = document_.recipe();
  recipe.comparedWith.clear();
  recipe.comparedStage = StageId::Edited;
  document_.setRecipe(std::move(recipe), tr("Stop Comparing"));
}

}  // namespace gw
