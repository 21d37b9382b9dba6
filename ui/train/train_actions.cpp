#include "ui/train/train_actions.h"

#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/document/graph_document.h"
#include "ui/train/train_workspace.h"

namespace gw {
namespace {

/// The selected run, if it has weights or vectors. While it runs, its checkpoint lags behind what the charts
/// show.
const RunRecord* runWithResult(const RunControl& runs) {
  const RunRecord* run = runs.selected();
  return run && run->state != RunState::Running && (run->readings.checkpoint || run->readings.vectors)
             ? run
             : nullptr;
}

}  // namespace

TrainActions::TrainActions(TrainWorkspace& workspace, GraphDocument& graph) : ActionSet(workspace) {
  createFileMenu(workspace);
  createEditAndViewMenus(workspace, graph);
  createRunMenu(workspace);
}

void TrainActions::createFileMenu(TrainWorkspace& train) {
  TrainFiles& files = train.files();
  RunControl& runs = train.runs();
  const auto isIdle = [&] { return !runs.active(); };
  chooseData =
      add(file, "chooseData", tr("Choose &Data…"), Qt::CTRL | Qt::Key_D, [&] { files.askForData(); }, isIdle);
  chooseFolder = add(
      file, "chooseFolder", tr("Choose Data &Folder…"), Qt::CTRL | Qt::SHIFT | Qt::Key_D,
      [&] { files.askForFolder(); }, isIdle);
  chooseText =
      add(file, "chooseText", tr("Choose &Text…"), Qt::CTRL | Qt::Key_T, [&] { files.askForText(); }, isIdle);
  chooseText->setIconText(tr("Choose Text…"));
  newMlp = add(
      file, "newMlp", tr("&New MLP"), QKeySequence::New, [] {},
      [&] {
        return !runs.active() && !train.setup().choices().trainsWords &&
               (train.setup().data() || !train.setup().columns().empty());
      });
  newMlp->setToolTip(tr("Make a small network for this data, in the place of the open model"));
  newHead = add(
      file, "newHead", tr("New &Head for the Data's Classes"), Qt::CTRL | Qt::Key_H,
      [&] { train.commands().replaceHead(); },
      [&] { return !runs.active() && train.setup().assembly().otherClassCount; });
  newHead->setToolTip(
      tr("Replace the last layer by a fresh one. This is an edit, which Graph lists and can undo."));
  file << separator(&train);
  saveTrained = add(
      file, "saveTrained", tr("&Save Trained Model…"), QKeySequence::Save, [&] { files.askToSaveResult(); },
      [&] { return runWithResult(runs) != nullptr; });
  saveCheckpoint = add(
      file, "saveCheckpoint", tr("Save Chec&kpoint…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
      [&] { files.askToSaveCheckpoint(); },
      [&] { return runWithResult(runs) && runs.selected()->readings.checkpoint; });
  exportAsRun = add(
      file, "exportAsRun", tr("&Export Schedule as It Ran…"), Qt::CTRL | Qt::Key_E,
      [&] { files.askToExportSchedule(); },
      [&] {
        const RunRecord* selected = runs.selected();
        return selected && selected->readings.schedules && selected->readings.latest.step > 0;
      });
  exportChart = add(
      file, "exportChart", tr("Export &Chart…"), Qt::CTRL | Qt::Key_P, [] {},
      [&] { return !runs.runs().empty(); });
  const auto canPredict = [&] { return train.results().canPredict(); };
  const auto predict = [&](const QString& path) { train.results().predictFile(path); };
  predictFile = add(
      file, "predictFile", tr("Predict a F&ile…"), Qt::Key_F7,
      [&, predict] { askToOpen(&train, tr("Predict"), dataFilters(), predict); }, canPredict);
  predictFile->setIconText(tr("Predict a File…"));
  add(
      file, "predictFolder", tr("Predict a Folder of Ima&ges…"), Qt::SHIFT | Qt::Key_F7,
      [&, predict] { askForDirectory(&train, tr("Predict"), predict); }, canPredict);
  add(
      file, "openCheckpoint", tr("Resume From Check&point…"), {},
      [&] {
        askToOpen(&train, tr("Resume"), tr("Checkpoints (*%1);;All files (*)").arg(Checkpoint::kExtension),
                  [&](const QString& path) { files.readCheckpoint(path); });
      },
      isIdle);
  add(file, "followRun", tr("Follow a Run's &Metrics…"), {}, [&] {
    askToOpen(&train, tr("Follow"), tr("Metrics (*.csv);;All files (*)"),
              [&](const QString& path) { runs.follow(path); });
  });
}

void TrainActions::createEditAndViewMenus(TrainWorkspace& train, GraphDocument& graph) {
  ScheduleDocument& rates = train.schedule().document();
  RunControl& runs = train.runs();
  addRatePoint = add(
      edit, "addRatePoint", tr("&Add Point"), Qt::Key_Insert, [&] { rates.addPointAfterSelection(); },
      [&] { return rates.hasPoints(); });
  deleteRatePoint = add(
      edit, "deleteRatePoint", tr("&Delete Points"), QKeySequence::Delete, [&] { rates.removePoints(); },
      [&] { return rates.canRemovePoints(); });
  removeRun = add(
      edit, "removeRun", tr("Remo&ve Run"), Qt::SHIFT | Qt::Key_Delete,
      [&] { runs.remove(runs.selectedIndex()); },
      [&] { return runs.selected() && !runs.selected()->isActive(); });
  removeRun->setIcon(icon("remove"));

  logLoss = add(view, "logLoss", tr("&Log Axis for the Loss"), Qt::CTRL | Qt::Key_L, [] {});
  logLoss->setCheckable(true);
  logLoss->setIconText(tr("Log"));
  byEpoch = add(view, "byEpoch", tr("&Epochs on the Axes"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, [] {});
  byEpoch->setCheckable(true);
  byEpoch->setChecked(true);
  byEpoch->setIconText(tr("Epochs"));
  fitRates = add(view, "fitRates", tr("&Fit the Charts"), Qt::Key_F, [] {});
  add(
      view, "showTrainingGraph", tr("Show Training &Graph"), Qt::CTRL | Qt::Key_G,
      [&] { train.commands().showTrainingGraph(); }, [&] { return train.setup().task() != nullptr; });
  add(
      view, "showModel", tr("Show the &Model Again"), Qt::CTRL | Qt::SHIFT | Qt::Key_G,
      [&] {
        graph.leaveAside();
        emit train.commands().graphRequested();
      },
      [&] { return graph.isShowingAside(); });
  openResult = add(
      view, "openResult", tr("&Open the Run's Result"), Qt::CTRL | Qt::Key_M,
      [&] { train.commands().openResult(); }, [&] { return runWithResult(runs) != nullptr; });
}

void TrainActions::createRunMenu(TrainWorkspace& train) {
  TrainCommands& commands = train.commands();
  RunControl& runs = train.runs();
  const auto isIdle = [&] { return !runs.active(); };
  startTraining = add(
      run, "startTraining", tr("&Start"), Qt::Key_F5,
      [&] { runs.isRunning() ? runs.pause() : commands.proceed(false); },
      [&] { return runs.active() || commands.mayBegin(); });
  startTraining->setToolTip(tr("Start, pause or resume (F5)"));
  stepTraining = add(
      run, "stepTraining", tr("One S&tep"), Qt::Key_F10, [&] { commands.proceed(true); },
      [&] { return runs.active() ? !runs.isRunning() : commands.mayBegin(); });
  stepTraining->setIcon(icon("stepForward"));
  stopTraining = add(
      run, "stopTraining", tr("St&op"), Qt::SHIFT | Qt::Key_F5, [&] { runs.stop(); },
      [&] { return runs.active() != nullptr; });
  stopTraining->setIcon(icon("stop"));
  run << separator(&train);
  findRate = add(
      run, "findRate", tr("&Find Rate"), Qt::Key_F6, [&] { commands.findRate(); },
      [&] { return commands.mayBegin() && !train.setup().choices().trainsWords; });
  findRate->setToolTip(tr("Try ever larger rates, and propose a schedule (F6)"));
  goBack = add(
      run, "goBack", tr("Go &Back to Checkpoint"), Qt::CTRL | Qt::Key_B,
      [&] { train.files().recallCheckpoint(); },
      [&] {
        const RunRecord* ended = runs.active() ? nullptr : runWithResult(runs);
        return ended && ended->readings.checkpoint && ended->state != RunState::Finished;
      });
  keepBest = add(run, "keepBest", tr("&Keep the Best Epoch"), {}, [&] {
    train.setup().edit(tr("Choose the Epoch to Keep"),
                       [](TrainChoices& choices) { choices.keepsBest = !choices.keepsBest; });
  });
  keepBest->setCheckable(true);
  keepBest->setToolTip(
      tr("Save, judge and predict with the epoch of the lowest validation loss, and not with the last"));
  resumeLast = add(
      run, "resumeLast", tr("Resume &Last Run"), Qt::CTRL | Qt::Key_R,
      [&] { train.files().readCheckpoint(train.files().lastCheckpoint().latest()); },
      [&] {
        return !runs.active() && train.isVisible() && !train.files().lastCheckpoint().latest().isEmpty();
      });
  trainSample = add(run, "trainSample", tr("Train a Sa&mple"), {}, [&] { commands.trainSample(); }, isIdle);
  add(run, "reloadData", tr("Read &Data Again"), {}, [&] { train.setup().reload(); }, isIdle);
}

}  // namespace gw
