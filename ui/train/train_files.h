#pragma once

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

  /// Where the window keeps the checkpoint of its latest run, so that quitting or a crash loses nothing.
  static std::filesystem::path lastCheckpointPath();

  void askForData();
  void askForFolder();
  void askForText();
  void useData(const QString& path);

  /// These are about the selected run.
  void askToSaveResult();
  void askToSaveCheckpoint();
  void askToExportSchedule();

  void readCheckpoint(const QString& path);
  /// Announces the selected run's checkpoint as if it had been read.
  void recallCheckpoint();

  /// Gives the selected run's task. For a run from a project that reads its data, so it is for a job to call.
  using TaskSource = std::function<std::shared_ptr<const TrainingTask>(const Progress&)>;
  TaskSource taskOfSelected() const;

  void declareReads(FileGate& gate) const;
  QList<Job*> jobs() { return {&reading_, &writing_}; }

 signals:
  void checkpointRead(const std::shared_ptr<const gw::TrainingTask>& task,
                      const std::shared_ptr<const gw::Checkpoint>& checkpoint);

 private:
  /// Returns what the user should know of it, if anything.
  using Write = std::function<std::string(const std::filesystem::path&, const Progress&)>;
  void askToWrite(const QString& title, const QString& filters, const QString& suffix, FileRole role,
                  const Write& write);

  TrainSetup& setup_;
  const RunControl& runs_;
  Workspace& workspace_;
  Job reading_;
  Job writing_{Job::Kind::Writing};
};

}  // namespace gw
