#pragma once

#include "ui/common/workspace.h"
#include "ui/train/train_files.h"

class QLabel;
class QToolButton;

namespace gw {

class ChartsView;
class GraphDocument;
class SetupPanel;

/// The choices on the left, the charts and the schedule in the middle, the runs and their details on the
/// right.
class TrainWorkspace : public Workspace {
  Q_OBJECT

 public:
  /// It trains the graph document's model. Both documents must outlive it.
  TrainWorkspace(GraphDocument& graph, const ScheduleDocument& drawn);
  ~TrainWorkspace() override;

  TrainSetup& setup() { return setup_; }
  TrainSchedule& schedule() { return schedule_; }
  RunControl& runs() { return runs_; }

  /// Whether the file is data, a checkpoint or metrics whatever the window is showing.
  static bool alwaysOpens(const std::filesystem::path& path);
  void open(const QString& path);

  Training stored() const;
  void restore(const Training& training);

  /// Of the choices or of the schedule, whichever was edited last.
  QUndoStack& history() override { return *history_; }
  Actions menuActions() const override { return actions_; }
  QList<Job*> jobs() override { return files_.jobs() << &setup_.job() << &deriving_; }
  QString documentName() const override;
  QString summary() const override;

 signals:
  void graphRequested();

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  /// What becomes of a model that was made here.
  enum class Showing : std::uint8_t { Here, InGraph, Aside };

  void createFileActions();
  void createRunActions();
  QWidget* createChartsPane();
  QWidget* createDetailsPane();
  void connectParts();

  void followModel();
  void followSetup();
  void showState();
  void showProgress();
  QString advice() const;

  ScheduleSet schedules();
  LoopOptions loopOptions() const;
  void whenReady(std::function<void()> proceed);
  void startOrPause();
  void proceed(bool takesOneStep);
  void beginRun();
  void beginFrom(const std::shared_ptr<const TrainingTask>& task,
                 const std::shared_ptr<const Checkpoint>& checkpoint);
  void resume(const std::shared_ptr<const TrainingTask>& task,
              const std::shared_ptr<const Checkpoint>& checkpoint);
  void findRate();
  void makeMlp();
  void showTrainingGraph();
  void openResult();
  void showMade(const QString& title, const std::string& name,
                const std::function<Model(const Progress&)>& make, Showing showing);

  GraphDocument& graph_;
  TrainSetup setup_;
  TrainSchedule schedule_;
  RunControl runs_;
  TrainFiles files_;
  Job deriving_;
  QUndoStack* history_;
  /// What the user asked for while the task was still being prepared.
  std::function<void()> waiting_;
  Actions actions_;
  SetupPanel* panel_ = nullptr;
  ChartsView* charts_ = nullptr;
  QLabel* progress_ = nullptr;
  QLabel* advice_ = nullptr;
  QList<QToolButton*> offers_;
  QWidget* page_ = nullptr;
};

}  // namespace gw
