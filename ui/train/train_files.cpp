#include "ui/train/train_files.h"

#include <QDir>

#include "core/base/text.h"
#include "core/onnx/model_file.h"
#include "core/schedule/schedule_file.h"
#include "ui/common/image_decoder.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/common/workspace.h"

namespace gw {

TrainFiles::TrainFiles(TrainSetup& setup, const RunControl& runs, Workspace& workspace)
    : setup_(setup), runs_(runs), workspace_(workspace) {
  for (Job* job : jobs()) connect(job, &Job::failed, &workspace, &Workspace::failed);
}

void TrainFiles::askForData() {
  askToOpen(&workspace_, tr("Choose Data"), dataFilters(), [this](const QString& path) { useData(path); });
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

bool TrainFiles::isOfOpenModel() const {
  const RunRecord& run = *runs_.selected();
  return run.task ? run.task->opened == setup_.model()
                  : factOf(run.facts, "model") == setup_.modelSource().displayName();
}

QString TrainFiles::nameForSelected(const char* suffix) const {
  const RunRecord& run = *runs_.selected();
  std::filesystem::path like = factOf(run.facts, run.readings.checkpoint ? "model" : "data");
  if (like.empty() || like == setup_.choices().text.filename()) like = setup_.choices().text;
  return qt((isOfOpenModel() ? setup_.modelSource().pathWithoutEnding() : like.replace_extension())
                .string()) +
         suffix;
}

void TrainFiles::askToSavePredictions(const std::shared_ptr<const Predictions>& predictions) {
  predicted_ = predictions->data;
  askToWrite(tr("Save Predictions"), tr("Table (*.csv)"),
             qt(std::filesystem::path(predictions->data->source.path)
                    .replace_extension(".predictions.csv")
                    .string()),
             FileRole::Export, [predictions](const std::filesystem::path& path, const Progress&) {
               predictions->save(path);
               return std::string();
             });
}

void TrainFiles::askToWrite(const QString& title, const QString& filters, const QString& suggestion,
                            FileRole role, const Write& write) {
  askToSave(&workspace_, title, filters, suggestion, role, [=, this](const QString& path) {
    writing_.start(tr("Saving"), [=, this](const Progress& progress) {
      return [=, this, note = qt(write(toPath(path), progress))] {
        const bool canBeOpened =
            role == FileRole::Model || role == FileRole::Checkpoint || path.endsWith(".onnx");
        canBeOpened ? emit workspace_.fileSaved(path) : emit workspace_.exported(path);
        if (!note.isEmpty()) emit workspace_.warned(note);
      };
    });
  });
}

void TrainFiles::declareReads(FileGate& gate) const {
  gate.reads(setup_.choices().data.path, FileRole::TrainingData);
  gate.reads(setup_.choices().text, FileRole::TrainingData);
  if (setup_.data()) declareReading(gate, *setup_.data());
  if (const auto data = predicted_.lock()) declareReading(gate, *data);
  // A run may be of a model that is no longer open.
  for (const RunRecord& run : runs_.runs()) {
    if (run.task) declareDataFiles(gate, *run.task->opened);
  }
}

void TrainFiles::askToSaveResult() {
  const RunRecord& run = *runs_.selected();
  if (const auto vectors = run.readings.vectors) {
    return askToWrite(
        tr("Save Word Vectors"), tr("word2vec text (*.txt);;ONNX lookup model (*.onnx)"),
        nameForSelected(".vectors.txt"), FileRole::DerivedModel,
        [vectors](const std::filesystem::path& path, const Progress&) { return vectors->save(path); });
  }
  // Another model's result must not take the open one's place.
  askToWrite(tr("Save Trained Model"), onnxFilter(), nameForSelected(".trained.onnx"),
             isOfOpenModel() ? FileRole::Model : FileRole::DerivedModel,
             [task = taskOfSelected(), epoch = keptEpoch(), checkpoint = run.readings.checkpoint](
                 const std::filesystem::path& path, const Progress& progress) {
               return saveModel(trainedModel(*task(progress), *checkpoint, epoch), path, progress);
             });
}

void TrainFiles::askToSaveCheckpoint() {
  askToWrite(tr("Save Checkpoint"), tr("Checkpoint (*%1)").arg(Checkpoint::kExtension),
             nameForSelected(Checkpoint::kExtension), FileRole::Checkpoint,
             [checkpoint = runs_.selected()->readings.checkpoint](const std::filesystem::path& path,
                                                                  const Progress&) {
               saveCheckpoint(*checkpoint, path);
               return std::string();
             });
}

void TrainFiles::askToExportSchedule() {
  const RunReadings& now = runs_.selected()->readings;
  askToWrite(tr("Export Schedule as It Ran"),
             tr("Graphwright schedule (*.json);;Table of values (*.csv);;PyTorch scheduler (*.py)"),
             nameForSelected(".schedule.json"), FileRole::Export,
             [schedules = *now.schedules, steps = now.latest.step](const std::filesystem::path& path,
                                                                   const Progress& progress) {
               TrainingRun run = schedules.set().run;
               run.steps = steps;
               exportSchedule(schedules.asRun(steps), run, exportFormatOf(path, ScheduleExport::Own), path,
                              progress);
               return std::string();
             });
}

TrainFiles::TaskSource TrainFiles::taskOfSelected() const {
  return [task = runs_.selected()->task, checkpoint = runs_.selected()->readings.checkpoint,
          open = setup_.model(), name = setup_.modelSource().displayName()](const Progress& progress) {
    return task ? task : TaskAssembly{decodeImage}.taskOf(*checkpoint, open, name, progress);
  };
}

void TrainFiles::readCheckpoint(const QString& path) {
  reading_.start(
      tr("Reading the checkpoint"), [this, path, open = setup_.model(),
                                     name = setup_.modelSource().displayName()](const Progress& progress) {
        const auto checkpoint = std::make_shared<const Checkpoint>(loadCheckpoint(toPath(path)));
        return
            [this, checkpoint, task = TaskAssembly{decodeImage}.taskOf(*checkpoint, open, name, progress)] {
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
