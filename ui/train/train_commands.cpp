#include <QDir>

#include "core/base/text.h"
#include "core/train/loop/training_loop.h"
#include "core/train/loop/updater.h"
#include "core/train/network/model_making.h"
#include "core/train/network/training_graph.h"
#include "core/train/server/network_drivers.h"
#include "core/train/words/embedding_loop.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/graph/document/graph_document.h"
#include "ui/train/charts_view.h"
#include "ui/train/setup_panel.h"
#include "ui/train/train_workspace.h"

// What the Train workspace's actions do.
namespace gw {

void TrainWorkspace::createFileActions() {
  QList<QAction*>& menu = actions_.file;
  add(menu, "chooseData", tr("Choose &Data…"), Qt::CTRL | Qt::Key_D, [this] { files_.askForData(); });
  add(menu, "chooseFolder", tr("Choose Data &Folder…"), Qt::CTRL | Qt::SHIFT | Qt::Key_D,
      [this] { files_.askForFolder(); });
  add(menu, "chooseText", tr("Choose &Text…"), Qt::CTRL | Qt::Key_T, [this] {
    files_.askForText();
  })->setIconText(tr("Choose Text…"));
  add(menu, "newMlp", tr("&New MLP"), QKeySequence::New, [this] {
    makeMlp();
  })->setToolTip(tr("Make a small network for this data, in the place of the open model"));
  menu << separator(this);
  add(menu, "saveTrained", tr("&Save Trained Model…"), QKeySequence::Save,
      [this] { files_.askToSaveResult(); });
  add(menu, "saveCheckpoint", tr("Save Chec&kpoint…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
      [this] { files_.askToSaveCheckpoint(); });
  add(menu, "exportAsRun", tr("&Export Schedule as It Ran…"), Qt::CTRL | Qt::Key_E,
      [this] { files_.askToExportSchedule(); });
  add(menu, "openCheckpoint", tr("Resume From Check&point…"), {}, [this] {
    askToOpen(this, tr("Resume"), tr("Checkpoints (*%1);;All files (*)").arg(Checkpoint::kExtension),
              [this](const QString& path) { files_.readCheckpoint(path); });
  });
  add(menu, "followRun", tr("Follow a Run's &Metrics…"), {}, [this] {
    askToOpen(this, tr("Follow"), tr("Metrics (*.csv);;All files (*)"),
              [this](const QString& path) { runs_.follow(path); });
  });

  add(actions_.edit, "addRatePoint", tr("&Add Point"), Qt::Key_Insert,
      [this] { schedule_.document().addPointAfterSelection(); });
  add(actions_.edit, "deleteRatePoint", tr("&Delete Points"), QKeySequence::Delete,
      [this] { schedule_.document().removePoints(); });
  add(actions_.edit, "removeRun", tr("Remo&ve Run"), Qt::SHIFT | Qt::Key_Delete, [this] {
    runs_.remove(runs_.selectedIndex());
  })->setIcon(icon("remove"));
  const auto followEditing = [this] {
    action("addRatePoint")
        ->setEnabled(schedule_.document().part().kind().points != ScheduleKind::Points::None);
    action("deleteRatePoint")->setEnabled(schedule_.document().canRemovePoints());
  };
  connect(&schedule_.document(), &ScheduleDocument::changed, this, followEditing);
  connect(&schedule_.document(), &ScheduleDocument::selectionChanged, this, followEditing);
  followEditing();

  QAction* log = add(actions_.view, "logLoss", tr("&Log Axis for the Loss"), Qt::CTRL | Qt::Key_L,
                     [this] { charts_->setLogarithmic(action("logLoss")->isChecked()); });
  log->setCheckable(true);
  log->setIconText(tr("Log"));
  add(actions_.view, "fitRates", tr("&Fit the Schedule"), Qt::Key_F,
      [this] { charts_->schedulePlot().fit(); });
  add(actions_.view, "showTrainingGraph", tr("Show Training &Graph"), Qt::CTRL | Qt::Key_G,
      [this] { showTrainingGraph(); });
  add(actions_.view, "showModel", tr("Show the &Model Again"), Qt::CTRL | Qt::SHIFT | Qt::Key_G, [this] {
    if (graph_.isShowingAside()) graph_.close();
    emit graphRequested();
  });
  add(actions_.view, "openResult", tr("&Open the Run's Result"), Qt::CTRL | Qt::Key_M,
      [this] { openResult(); });
}

void TrainWorkspace::createRunActions() {
  QList<QAction*>& menu = actions_.run;
  add(menu, "startTraining", tr("&Start"), Qt::Key_F5, [this] {
    startOrPause();
  })->setToolTip(tr("Start, pause or resume (F5)"));
  add(menu, "stepTraining", tr("One S&tep"), Qt::Key_F10, [this] {
    proceed(true);
  })->setIcon(icon("stepForward"));
  add(menu, "stopTraining", tr("St&op"), Qt::SHIFT | Qt::Key_F5, [this] {
    runs_.stop();
  })->setIcon(icon("stop"));
  menu << separator(this);
  add(menu, "findRate", tr("&Find Rate"), Qt::Key_F6, [this] {
    whenReady([this] { findRate(); });
  })->setToolTip(tr("Try ever larger rates, and propose a schedule (F6)"));
  add(menu, "goBack", tr("Go &Back to Checkpoint"), Qt::CTRL | Qt::Key_B,
      [this] { files_.recallCheckpoint(); });
  add(menu, "resumeLast", tr("Resume &Last Run"), Qt::CTRL | Qt::Key_R,
      [this] { files_.readCheckpoint(qt(TrainFiles::lastCheckpointPath().string())); });
  add(menu, "trainSample", tr("Train a Sa&mple"), {}, [this] {
    graph_.open({.sample = "channels_last_cnn"}, [this] {
      setup_.edit(tr("Choose Data"), [](TrainChoices& choices) {
        choices.trainsWords = false;
        choices.data = {};
      });
      proceed(false);
    });
  });
  add(menu, "reloadData", tr("Read &Data Again"), {}, [this] { setup_.reload(); });
}

ScheduleSet TrainWorkspace::schedules() {
  // The first of each role counts, so these give way to a schedule.
  ScheduleSet set = schedule_.document().set();
  const TrainChoices& choices = setup_.choices();
  if (choices.momentum)
    set.entries.push_back({"Momentum", constantSchedule(*choices.momentum), ScheduleRole::Momentum});
  if (choices.decay)
    set.entries.push_back({"Weight decay", constantSchedule(*choices.decay), ScheduleRole::WeightDecay});
  return set;
}

LoopOptions TrainWorkspace::loopOptions() const {
  const std::filesystem::path file = TrainFiles::lastCheckpointPath();
  QDir().mkpath(qt(file.parent_path().string()));
  return {.checkpointFile = file, .modelName = setup_.modelSource().displayName()};
}

void TrainWorkspace::whenReady(std::function<void()> proceed) {
  emit messageOutdated();
  if (setup_.run()) return proceed();
  waiting_ = std::move(proceed);
}

void TrainWorkspace::startOrPause() {
  runs_.active() && runs_.active()->state == RunRecord::State::Running ? runs_.pause() : proceed(false);
}

void TrainWorkspace::proceed(bool takesOneStep) {
  // What was typed last counts, even without Enter.
  charts_->schedulePlot().setFocus();
  const auto go = [this, takesOneStep] { takesOneStep ? runs_.step() : runs_.resume(); };
  emit messageOutdated();
  if (runs_.active()) return go();
  whenReady([this, go] {
    beginRun();
    go();
  });
}

void TrainWorkspace::beginRun() {
  RunRecord record{.task = setup_.task(), .readings = {.totalSteps = setup_.run()->steps}};
  if (const auto words = setup_.wordsTask())
    return runs_.begin(std::move(record),
                       [words, set = schedules()] { return std::make_unique<EmbeddingLoop>(words, set); });
  runs_.begin(std::move(record), [task = setup_.task(), set = schedules(), options = loopOptions()] {
    return std::make_unique<TrainingLoop>(task, set, options);
  });
}

void TrainWorkspace::beginFrom(const std::shared_ptr<const TrainingTask>& task,
                               const std::shared_ptr<const Checkpoint>& checkpoint) {
  if (runs_.active()) return emit failed(tr("Stop the run before resuming another."));
  emit messageOutdated();
  waiting_ = {};
  const auto go = [this, task, checkpoint] { resume(task, checkpoint); };
  if (task->opened == setup_.model()) return go();
  graph_.open({.sample = checkpoint->modelName, .made = task->opened}, go);
}

void TrainWorkspace::resume(const std::shared_ptr<const TrainingTask>& task,
                            const std::shared_ptr<const Checkpoint>& checkpoint) {
  setup_.adopt(task);
  schedule_.adopt(
      SteeredSchedules(checkpoint->schedules, task->run(), updaterNamed(task->settings.updater).defaults)
          .inForce());
  RunRecord record{.task = task,
                   .readings = {.history = checkpoint->history,
                                .latest = {.step = checkpoint->steps},
                                .totalSteps = task->run().steps,
                                .checkpoint = checkpoint}};
  runs_.begin(std::move(record), [task, checkpoint, set = schedules(), options = loopOptions()] {
    return std::make_unique<TrainingLoop>(task, set, options, checkpoint.get());
  });
}

void TrainWorkspace::findRate() {
  deriving_.start(tr("Testing learning rates"), [this, task = setup_.task()](const Progress& progress) {
    return [this, task, test = runRangeTest(task, progress)] {
      charts_->showRangeTest(test);
      if (!test.suggestedRate)
        return emit warned(tr("The loss fell at none of the rates, so the schedule stays as it is."));
      if (task == setup_.task() && !runs_.active())
        schedule_.choose(TrainSchedule::Form::WarmUpAndCosine, *test.suggestedRate);
    };
  });
}

void TrainWorkspace::showMade(const QString& title, const std::string& name,
                              const std::function<Model(const Progress&)>& make, Showing showing) {
  deriving_.start(title, [=, this](const Progress& progress) {
    return [=, this,
            source = ModelSource{.sample = name, .made = std::make_shared<const Model>(make(progress))}] {
      showing == Showing::Aside ? graph_.showAside(source) : graph_.open(source);
      if (showing != Showing::Here) emit graphRequested();
    };
  });
}

void TrainWorkspace::makeMlp() {
  showMade(
      tr("Making an MLP"), std::filesystem::path(setup_.data()->title).stem().string() + " MLP",
      [data = setup_.data(), widths = panel_->hiddenWidths().toStdString(),
       seed = setup_.choices().network.seed](const Progress&) {
        return gw::makeMlp(*data, parseHiddenWidths(widths), seed);
      },
      Showing::Here);
}

void TrainWorkspace::showTrainingGraph() {
  showMade(
      tr("Differentiating"), "Training graph of " + setup_.modelSource().displayName(),
      [task = setup_.task()](const Progress& progress) {
        return buildTrainingGraph(*task, task->graphBatch(), true, progress).model;
      },
      Showing::Aside);
}

void TrainWorkspace::openResult() {
  const RunRecord& run = *runs_.selected();
  showMade(
      tr("Opening the result"), run.name.toStdString(),
      [task = files_.taskOfSelected(), readings = run.readings](const Progress& progress) {
        return readings.vectors ? readings.vectors->asModel()
                                : task(progress)->modelWith(weightsIn(readings.checkpoint->arrays));
      },
      Showing::InGraph);
}

}  // namespace gw
