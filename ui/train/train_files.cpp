#include "ui/train/train_files.h"

#include <QDir>
#include <QStandardPaths>

#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "core/schedule/schedule_file.h"
#include "core/train/server/network_drivers.h"
#include "ui/common/image_decoder.h"
#include "ui/common/text.h"
#include "ui/common/workspace.h"

namespace gw {
namespace {

std::shared_ptr<const TrainingTask> taskOf(const Checkpoint& checkpoint,
                                           const std::shared_ptr<const Model>& open,
                                           const std::string& openName, const Progress& progress) {
  if (!checkpoint.model && (!open || openName != checkpoint.modelName))
    fail("open {} first; it is too large to be in the checkpoint", checkpoint.modelName);
  // Resuming with the model that is open leaves it open, with its file and the choices for it.
  const bool isOpen = !checkpoint.model || (open && openName == checkpoint.modelName &&
                                            serializeModel(*open) == serializeModel(*checkpoint.model));
  const std::shared_ptr<const Model> model = isOpen ? open : checkpoint.model;
  const auto data = std::make_shared<const Dataset>(
      loadDataset(checkpoint.data, TrainableModel(*model, progress).sampleShapes(), decodeImage, progress));
  // A saved model takes its standardising and its labels from the data.
  checkpoint.requireData(*data, data->fingerprint());
  return std::make_shared<const TrainingTask>(model, data, checkpoint.settings, progress);
}

}  // namespace

TrainFiles::TrainFiles(TrainSetup& setup, const RunControl& runs, Workspace& workspace)
    : setup_(setup), runs_(runs), workspace_(workspace) {
  for (Job* job : jobs()) connect(job, &Job::failed, &workspace, &Workspace::failed);
}

std::filesystem::path TrainFiles::lastCheckpointPath() {
  return toPath(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/last" +
                Checkpoint::kExtension);
}

void TrainFiles::askForData() {
  askToOpen(&workspace_, tr("Choose Data"),
            tr("Tables, arrays and IDX files (*.csv *.tsv *.txt *.npz *idx*);;All files (*)"),
            [this](const QString& path) { useData(path); });
}

void TrainFiles::askForFolder() {
  askForDirectory(&workspace_, tr("Choose a Folder of Classes or IDX Files"),
                  [this](const QString& path) { useData(path); });
}

void TrainFiles::askForText() {
  askToOpen(&workspace_, tr("Choose Text"), tr("Text (*.txt *.md);;All files (*)"),
            [this](const QString& path) {
              if (runs_.active()) return;
              if (setup_.choices().text == toPath(path)) setup_.reload();
              setup_.edit(tr("Choose Text"), [&](TrainChoices& choices) {
                choices.trainsWords = true;
                choices.text = toPath(path);
              });
            });
}

void TrainFiles::useData(const QString& path) {
  if (runs_.active()) return emit workspace_.failed(tr("Stop the run before choosing other data."));
  const DataSource source{toPath(QDir::cleanPath(path))};
  if (setup_.choices().data == source) setup_.reload();
  setup_.edit(tr("Choose Data"), [&](TrainChoices& choices) {
    choices.trainsWords = false;
    choices.data = source;
  });
}

void TrainFiles::askToWrite(const QString& title, const QString& filters, const QString& suffix,
                            bool canBeOpened,
                            const std::function<void(const std::filesystem::path&, const Progress&)>& write) {
  const ModelSource& source = setup_.modelSource();
  std::filesystem::path like = source.sample.empty() ? source.path : std::filesystem::path(source.sample);
  if (setup_.choices().trainsWords) like = setup_.choices().text;
  askToSave(&workspace_, title, filters, qt((like.parent_path() / like.stem()).string()) + suffix,
            [=, this](const QString& path) {
              writing_.start(tr("Saving"), [=, this](const Progress& progress) {
                write(toPath(path), progress);
                return [=, this] {
                  canBeOpened || path.endsWith(".onnx") ? emit workspace_.fileSaved(path)
                                                        : emit workspace_.exported(path);
                };
              });
            });
}

void TrainFiles::askToSaveResult() {
  const RunRecord& run = *runs_.selected();
  if (const auto vectors = run.readings.vectors) {
    return askToWrite(tr("Save Word Vectors"), tr("word2vec text (*.txt);;ONNX lookup model (*.onnx)"),
                      ".vectors.txt", false,
                      [vectors](const std::filesystem::path& path, const Progress&) { vectors->save(path); });
  }
  askToWrite(tr("Save Trained Model"), tr("ONNX model (*.onnx)"), ".trained.onnx", true,
             [task = taskOfSelected(), checkpoint = run.readings.checkpoint](
                 const std::filesystem::path& path, const Progress& progress) {
               saveModel(task(progress)->modelWith(weightsIn(checkpoint->arrays)), path, progress);
             });
}

void TrainFiles::askToSaveCheckpoint() {
  askToWrite(tr("Save Checkpoint"), tr("Checkpoint (*%1)").arg(Checkpoint::kExtension),
             Checkpoint::kExtension, true,
             [checkpoint = runs_.selected()->readings.checkpoint](
                 const std::filesystem::path& path, const Progress&) { saveCheckpoint(*checkpoint, path); });
}

void TrainFiles::askToExportSchedule() {
  const RunRecord::Readings& now = runs_.selected()->readings;
  askToWrite(tr("Export Schedule as It Ran"),
             tr("Graphwright schedule (*.json);;Table of values (*.csv);;PyTorch scheduler (*.py)"),
             ".schedule.json", false,
             [schedules = *now.schedules, steps = now.latest.step](const std::filesystem::path& path,
                                                                   const Progress& progress) {
               TrainingRun run = schedules.set().run;
               run.steps = steps;
               const std::string ending = lowerCase(path.extension().string());
               exportSchedule(schedules.asRun(steps), run,
                              ending == ".csv"
                                  ? ScheduleExport::Csv
                                  : (ending == ".py" ? ScheduleExport::PyTorch : ScheduleExport::Own),
                              path, progress);
             });
}

TrainFiles::TaskSource TrainFiles::taskOfSelected() const {
  return [task = runs_.selected()->task, checkpoint = runs_.selected()->readings.checkpoint,
          open = setup_.model(), name = setup_.modelSource().displayName()](const Progress& progress) {
    return task ? task : taskOf(*checkpoint, open, name, progress);
  };
}

void TrainFiles::readCheckpoint(const QString& path) {
  reading_.start(tr("Reading the checkpoint"),
                 [this, path, open = setup_.model(),
                  name = setup_.modelSource().displayName()](const Progress& progress) {
                   const auto checkpoint = std::make_shared<const Checkpoint>(loadCheckpoint(toPath(path)));
                   return [this, checkpoint, task = taskOf(*checkpoint, open, name, progress)] {
                     emit checkpointRead(task, checkpoint);
                   };
                 });
}

void TrainFiles::recallCheckpoint() {
  reading_.start(tr("Reading the checkpoint"),
                 [this, source = taskOfSelected(),
                  checkpoint = runs_.selected()->readings.checkpoint](const Progress& progress) {
                   return
                       [this, checkpoint, task = source(progress)] { emit checkpointRead(task, checkpoint); };
                 });
}

}  // namespace gw
