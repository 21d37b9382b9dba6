#pragma once

#include "core/train/judge/predictions.h"
#include "ui/train/last_checkpoint.h"
#include "ui/train/run_control.h"
#include "ui/train/train_schedule.h"
#include "ui/train/train_setup.h"

namespace gw {

class Workspace;

/// How runs go to files and come back from them. It reports through the workspace's signals.
class TrainFiles : public QObject {
  Q_OBJECT

 public:
  TrainFiles(TrainSetup& setup, const RunControl& runs, Workspace& workspace);

  LastCheckpoint& lastCheckpoint() { return last_; }

  void askForData();
  void askForFolder();
  void askForText();
  void useData(const QString& path);

  /// These are about the selected run.
  void askToSaveResult();
  void askToSaveCheckpoint();
  void askToExportSchedule();
  /// Whether it is of the model that is open now.
  bool isOfOpenModel() const;
  void askToSavePredictions(const std::shared_ptr<const Predictions>& predictions);

  void readCheckpoint(const QString& path);
  /// Announces the selected run's checkpoint as if it had been read.
  void recallCheckpoint();

  /// Gives the selected run's task. For a run from a project that reads its data, so it is for a job to call.
  using TaskSource = std::function<std::shared_ptr<const TrainingTask>(const Progress&)>;
  TaskSource taskOfSelected() const;

  KeptEpoch keptEpoch() const { return setup_.choices().keepsBest ? KeptEpoch::Best : KeptEpoch::Last; }

  void declareReads(FileGate& gate) const;
  QList<Job*> jobs() { return {&reading_, &writing_}; }

 signals:
  void checkpointRead(const std::shared_ptr<const gw::TrainingTask>& task,
                      const std::shared_ptr<const gw::Checkpoint>& checkpoint);

 private:
  /// Returns what the user should know of it, if anything.
  using Write = std::function<std::string(const std::filesystem::path&, const Progress&)>;
  void askToWrite(const QString& title, const QString& filters, const QString& suggestion, FileRole role,
                  const Write& write);

  QString nameForSelected(const char* suffix) const;

  TrainSetup& setup_;
  const RunControl& runs_;
  Workspace& workspace_;
  LastCheckpoint last_;
  std::weak_ptr<const Dataset> predicted_;
  Job reading_;
  Job writing_{Job::Kind::Writing};
};

}  // namespace gw
